import signal

import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav2_msgs.action import ComputePathThroughPoses
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionClient

from astar_planner.ros.nav2_standby_node import DISCOVERY_TIME, MOST_UNANSWERED
from support.planner_node import PlannerClient, stamped
from support.worlds import serpentine

SLOW = {"heuristic": "none", "robot_radius": 0, "max_planning_time": 600, "path_spacing": 100}


def test_requests_that_a_crash_would_lose_are_aborted_once_the_planner_is_back(probe):
    name = "astar_planner/compute_path_through_poses"
    standby = probe.start("nav2_standby_node", "-r", f"compute_path_through_poses:={name}")
    planner = PlannerClient(probe, serpentine(600), serve_nav2_actions=True, **SLOW)
    planner.wait_for_map()
    probe.wait_for(lambda: "The planner is up" in standby.output)
    client = ActionClient(probe, ComputePathThroughPoses, name)
    probe.wait_for(client.server_is_ready)

    def ask(*goals):
        goal = ComputePathThroughPoses.Goal(start=stamped(0.5, 0.5), use_start=True)
        goal.goals = [stamped(*each) for each in goals]
        return probe.result_of(client.send_goal_async(goal)).get_result_async()

    clear = "clear_entirely_global_costmap"
    probe.create_service(
        ClearEntireCostmap, f"global_costmap/global_costmap/{clear}", lambda _, response: response
    )
    probe.idle(DISCOVERY_TIME)
    assert probe.result_of(ask((5.5, 0.5))).status == GoalStatus.STATUS_SUCCEEDED
    in_flight = ask(*[(0.5, 598.5), (0.5, 0.5)] * 2000)
    probe.idle(0.3)
    planner.process.stop(signal.SIGKILL)
    standby.popen.send_signal(signal.SIGUSR1)
    while_down = ask((5.5, 0.5))
    probe.idle(0.3)
    assert not in_flight.done()
    assert not while_down.done()
    probe.call(ClearEntireCostmap, f"nav2_standby/{clear}")

    probe.start("planner_node", serve_nav2_actions=True, start_source="odom", **SLOW)
    probe.wait_for(lambda: standby.output.count("The planner is up") == 2)
    probe.idle(DISCOVERY_TIME / 3)
    assert not in_flight.done(), "a retry this early could find TF incomplete, which ends the trip"
    for future in (in_flight, while_down):
        reply = probe.result_of(future)
        assert reply.status == GoalStatus.STATUS_ABORTED
        assert reply.result.error_code == reply.result.TIMEOUT
    poses = probe.wait_for(lambda: probe.result_of(ask((5.5, 0.5))).result.path.poses)
    assert poses[-1].pose.position.x == pytest.approx(5.5)


def test_it_lets_go_of_the_requests_that_it_never_answers(probe):
    standby = probe.start("nav2_standby_node")
    name = f"{probe.get_namespace()}/astar_planner".lstrip("/")
    diagnostics = probe.create_publisher(DiagnosticArray, "/diagnostics", 1)
    alive = DiagnosticArray(status=[DiagnosticStatus(name=name)])
    heartbeat = probe.create_timer(0.2, lambda: diagnostics.publish(alive))
    service = ComputePathThroughPoses.Impl.SendGoalService
    client = probe.create_client(service, "compute_path_through_poses/_action/send_goal")
    probe.wait_for(lambda: "The planner is up" in standby.output and client.service_is_ready())
    heartbeat.cancel()
    probe.idle(DISCOVERY_TIME)
    old = []
    for _ in range(MOST_UNANSWERED + 1):
        old.append(client.call_async(service.Request()))
        probe.idle(0.002)
    probe.idle(3)
    new = client.call_async(service.Request())
    standby.popen.send_signal(signal.SIGUSR1)
    assert probe.result_of(new).accepted
    assert not any(each.done() for each in old)
