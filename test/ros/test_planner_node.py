import array
import math
import signal
from importlib.util import find_spec

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import QoSProfile, ReliabilityPolicy

from astar_planner.node_settings import NodeSettings
from support.messages import grid_message
from support.oracles import least_clearance, steps
from support.planner_node import LATCHED, PlannerClient, poses_of, stamped
from support.worlds import room

BOX = room((2.5, 0, 3.5, 2))
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def test_a_map_and_a_goal_give_a_latched_path(probe):
    planner = PlannerClient(probe, BOX)
    poses = planner.plan_to(5, 1, 1.5)
    assert poses[0, :2] == pytest.approx([1, 1])
    assert poses[-1] == pytest.approx([5, 1, 1.5])
    assert least_clearance(BOX, poses) > 0.22
    assert planner.plans[0].header.frame_id == "map"
    assert planner.is_quiet()
    late = probe.collect(Path, "plan", LATCHED)
    assert probe.wait_for(lambda: late)[0] == planner.plans[0]
    assert planner.status["state"] == "following"
    assert float(planner.status["planning_time_ms"]) > 0
    probe.wait_for(lambda: planner.status["tables"] == "ready")

    assert len(planner.plan_to(5, 1, 1.5)) > 0, "the same goal is answered again"
    planner.pose = (5, 1, 1.5)
    assert len(planner.next_plan()) == 0
    planner.wait_for_state("reached")


@pytest.mark.parametrize("qos", [1, BEST_EFFORT], ids=["volatile", "best effort"])
def test_a_goal_waits_for_a_map_that_is_not_latched(probe, qos):
    planner = PlannerClient(probe)
    planner.send_goal(5, 1)
    planner.wait_for_state("waiting")
    assert planner.status["level"] == DiagnosticStatus.ERROR[0]
    assert f"no map on {probe.get_namespace()}/map" in planner.status["message"]
    publisher = probe.create_publisher(OccupancyGrid, "map", qos)
    probe.create_timer(0.2, lambda: publisher.publish(grid_message(BOX, planner.header())))
    assert least_clearance(BOX, planner.next_plan()) > 0.22
    assert planner.is_quiet()


def test_the_start_can_come_from_rviz_and_never_goes_stale(probe):
    planner = PlannerClient(probe, BOX, start_source="initialpose", pose_timeout=0.1)
    planner.send_goal(5, 1)
    planner.wait_for_state("waiting")
    planner.send_estimate(1, 3)
    assert planner.next_plan()[0, :2] == pytest.approx([1, 3]), "odometry is not used instead"
    assert planner.is_quiet()


def test_a_missing_transform_names_the_frames_and_the_way_to_do_without(probe):
    planner = PlannerClient(probe, BOX, start_source="tf")
    assert len(planner.plan_to(5, 1)) == 0
    planner.wait_for_failure("from 'base_link' to 'map'")
    assert "start_source:=initialpose" in planner.status["last_failure"]


def test_each_bad_goal_gets_an_empty_path_and_a_reason(probe):
    planner = PlannerClient(probe, BOX)
    for goal, frame, reason in [
        ((math.nan, 1), "map", "finite"),
        ((3, 1), "map", "goal_tolerance"),
        ((1e30, 1), "map", "not (1e+30"),
        ((50, 1), "map", "outside the map"),
        ((5, 1), "elsewhere", "from 'elsewhere' to 'map'"),
    ]:
        assert len(planner.plan_to(*goal, frame=frame)) == 0
        planner.wait_for_failure(reason)
        assert planner.status["state"] == "failed"
        errors = [line for line in planner.process.output.splitlines() if "[ERROR]" in line]
        assert sum(reason in line for line in errors) == 1
    assert len(planner.plan_to(5, 1, frame="")) > 0
    assert len(planner.plan_to(5, 1, frame="elsewhere")) == 0, "and only once"
    planner.wait_for_state("failed")
    assert planner.is_quiet()


def test_a_bad_map_stops_the_robot_until_a_good_one_comes(probe):
    planner = PlannerClient(probe, BOX)
    planner.plan_to(5, 1)
    for reason, spoil in {
        "has 3 values": lambda m: setattr(m, "data", array.array("b", [0, 0, 0])),
        "resolution": lambda m: setattr(m.info, "resolution", math.nan),
        "empty (0 x 80": lambda m: setattr(m.info, "width", 0),
        "limit of 250,000,000": lambda m: setattr(m.info, "width", 2**31),
        "frame_id": lambda m: setattr(m.header, "frame_id", ""),
        "origin": lambda m: setattr(m.info.origin.position, "x", math.inf),
        "inflation_radius": lambda m: setattr(m.info, "resolution", 0.0002),
    }.items():
        message = grid_message(room(), planner.header())
        spoil(message)
        planner.send_grid(message)
        planner.wait_for_failure(reason)
    assert len(planner.next_plan()) == 0
    assert planner.is_quiet()
    out_of_range = grid_message(BOX, planner.header())
    out_of_range.data = array.array("b", [-7 * (value > 0) for value in out_of_range.data])
    planner.send_grid(out_of_range)
    assert least_clearance(BOX, planner.next_plan()) > 0.22


def test_the_newest_goal_wins(probe):
    planner = PlannerClient(probe, BOX)
    for y in np.linspace(0.5, 3.5, 10):
        planner.send_goal(5, y)
    while planner.next_plan()[-1, 1] != 3.5:
        pass
    assert planner.is_quiet()


def test_parameters_are_described_checked_and_live(probe):
    planner = PlannerClient(
        probe, room((2.5, 0, 3.5, 1)), robot_radius=0, inflation_radius=0, allow_unknown=True
    )
    request = DescribeParameters.Request(names=list(NodeSettings.options()))
    described = probe.call(DescribeParameters, "astar_planner/describe_parameters", request)
    assert all(each.description for each in described.descriptors)
    planner.plan_to(5, 3)
    for bad, reason in [
        ({"robot_radius": -1.0}, "range"),
        ({"robot_radius": math.nan}, "robot_radius"),
        ({"robot_radius": 60}, "limit"),
        ({"path_spacing": 0.3, "heuristic": "best"}, "one of auto"),
        ({"smooth": "yes"}, "true or false"),
        ({"route_graph": "/nowhere.geojson"}, "nowhere.geojson"),
    ]:
        result = planner.set(**bad)
        assert not result.successful
        assert reason in result.reason
    assert planner.is_quiet()
    assert planner.set(robot_radius=1).successful
    assert least_clearance(room((2.5, 0, 3.5, 1)), planner.next_plan()) >= 1


def test_a_bad_parameter_at_start_is_one_line(probe):
    node = probe.start("planner_node", robot_radius="wide")
    assert node.popen.wait(60) == 2
    assert "robot_radius must be a number" in node.output
    assert "Traceback" not in node.output


@pytest.mark.skipif(find_spec("nav2_msgs") is not None, reason="nav2_msgs is installed")
def test_asking_for_nav2s_actions_says_what_to_install(probe):
    assert "nav2-msgs" in PlannerClient(probe).set(serve_nav2_actions=True).reason


def test_make_plan_leaves_the_active_goal_alone_and_cancel_drops_it(probe):
    planner = PlannerClient(probe, BOX)
    planner.plan_to(5, 1)

    def make_plan(tolerance):
        request = GetPlan.Request(start=stamped(1, 3), goal=stamped(3.55, 1), tolerance=tolerance)
        return poses_of(probe.call(GetPlan, "astar_planner/make_plan", request).plan)

    assert make_plan(0.5)[-1, :2] == pytest.approx([3.72, 1], abs=0.03)
    assert len(make_plan(0.0)) == len(make_plan(math.nan)) == 0
    assert planner.is_quiet()
    assert planner.cancel().success
    assert len(planner.next_plan()) == 0
    planner.send_grid(room())
    assert planner.is_quiet()
    planner.wait_for_state("idle")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_withdraws_the_path_and_exits_cleanly(probe, number):
    planner = PlannerClient(probe, BOX)
    assert steps(planner.plan_to(5, 1)).sum() > 4
    assert planner.process.stop(number) == 0
    assert len(planner.next_plan()) == 0
    assert "Traceback" not in planner.process.output
