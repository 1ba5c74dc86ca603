"""Goals and their outcomes, as an application sees them."""

import sys

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseArray, PoseStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Header

from support.planner_node import PlannerClient, stamped, start_a_robot
from support.shared import ROOT
from support.worlds import room

PATROL = [(1.2, 0, 0), (1.2, 1, 1.5), (0, 0, 3)]


def test_each_goal_is_answered_under_its_own_stamp(probe):
    planner = PlannerClient(probe, room())
    planner.wait_for_map()
    goals = probe.connected(PoseStamped, "goal_pose")

    def outcome(second, x, state):
        goal = stamped(x, 1)
        goal.header.stamp = Time(sec=second, nanosec=5)
        goals.publish(goal)
        wanted = f"{second}.000000005", state
        return probe.wait_for(
            lambda: [o for o in planner.outcomes if (o["goal_stamp"], o["state"]) == wanted]
        )[0]

    assert outcome(1, 5, "following")["distance_remaining"] == "4.000"
    count = len(planner.outcomes)
    probe.wait_for(lambda: len(planner.outcomes) > count, "the status to be repeated")
    assert outcome(2, 50, "failed")["error"] == "GoalOutsideMapError"
    overtaken = [each["goal_stamp"] for each in planner.outcomes if each["state"] == "overtaken"]
    assert overtaken == ["1.000000005"]
    assert float(outcome(3, 5.9, "following")["goal_offset"]) > 0.1
    planner.cancel()
    probe.wait_for(lambda: planner.outcomes[-1]["state"] == "cancelled")


def test_a_three_stop_patrol_through_the_topic(probe):
    planner, track = start_a_robot(probe), probe.collect(Odometry, "odom")
    goals = probe.connected(PoseArray, "goal_poses")
    goals.publish(PoseArray())
    planner.wait_for_failure("no poses")
    goals.publish(PoseArray(header=Header(), poses=[stamped(*stop).pose for stop in PATROL]))
    planner.wait_for_state("reached")
    places = np.array([(each.pose.pose.position.x, each.pose.pose.position.y) for each in track])
    gaps = [np.hypot(*(places - stop[:2]).T) for stop in PATROL]
    assert max(each.min() for each in gaps) < 0.1
    assert gaps[0].argmin() < gaps[1].argmin()
    assert gaps[2][-1] < 0.06


def test_the_example_reacts_to_outcomes(probe):
    start_a_robot(probe)
    command = [sys.executable, ROOT / "examples/errands.py", "--ros-args"]
    example = probe.run([*command, "-r", f"__ns:={probe.get_namespace()}"])
    probe.wait_for(lambda: not example.alive)
    assert [line.split(": ")[1] for line in example.output.splitlines() if line[0] == "("] == [
        "reached",
        "skipped, after GoalOutsideMapError",
        "reached",
    ]
