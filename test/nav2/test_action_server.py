"""Our action server, against rclpy's own client."""

import pytest
from action_msgs.msg import GoalInfo, GoalStatus
from action_msgs.srv import CancelGoal
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.node import Node

from astar_planner.ros.io import action_server
from astar_planner.ros.io.action_server import ActionServer


@pytest.fixture
def served(probe):
    """The server, the goals that it has accepted, and a function that sends one."""
    goals = []
    server = ActionServer(probe, NavigateToPose, "go", goals.append)
    client = ActionClient(probe, NavigateToPose, "go")
    probe.wait_for(client.server_is_ready)
    return server, goals, lambda: probe.result_of(client.send_goal_async(NavigateToPose.Goal()))


def succeed(server, goal):
    server.finish(goal, server.new_response(goal, succeeded=True))


def cancel(probe, **info):
    request = CancelGoal.Request(goal_info=GoalInfo(**info))
    return probe.call(CancelGoal, "go/_action/cancel_goal", request)


def test_a_result_may_be_asked_for_before_and_after_the_end_until_it_expires(
    probe, served, monkeypatch
):
    server, goals, send = served
    handle = send()
    early = handle.get_result_async()
    probe.wait_for(lambda: goals[0].readers and handle.status == GoalStatus.STATUS_EXECUTING)
    succeed(server, goals[0])
    assert probe.result_of(early).status == GoalStatus.STATUS_SUCCEEDED
    assert probe.result_of(handle.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    later = action_server.time.monotonic() + action_server.KEPT_READ + 1
    monkeypatch.setattr(action_server, "time", type("Clock", (), {"monotonic": lambda: later}))
    send()
    succeed(server, goals[1])
    assert probe.result_of(handle.get_result_async()).status == GoalStatus.STATUS_UNKNOWN


def test_goals_are_cancelled_by_id_by_time_or_all_at_once(probe, served):
    _, goals, send = served
    handles = [send() for _ in range(4)]
    assert len(cancel(probe, goal_id=handles[2].goal_id).goals_canceling) == 1
    cancel(probe, stamp=handles[0].stamp)
    assert [goal.is_cancelling for goal in goals] == [True, False, True, False]
    cancel(probe)
    assert all(goal.is_cancelling for goal in goals)


def test_a_goal_that_is_over_or_unknown_cannot_be_cancelled(probe, served):
    server, goals, send = served
    goal_id, codes = send().goal_id, CancelGoal.Response
    succeed(server, goals[0])
    assert cancel(probe, goal_id=goal_id).return_code == codes.ERROR_GOAL_TERMINATED
    goal_id.uuid[0] ^= 1
    assert cancel(probe, goal_id=goal_id).return_code == codes.ERROR_UNKNOWN_GOAL_ID


def test_goals_can_be_rejected(served):
    server, goals, send = served
    server.accepts = False
    assert not send().accepted
    assert not goals


def test_an_action_can_be_remapped_by_its_name(probe):
    rule = "--ros-args", "-r", "go:=drive"
    node = Node("served", namespace=probe.get_namespace(), context=probe.context, cli_args=rule)
    ActionServer(node, NavigateToPose, "go", print)
    probe.wait_for(ActionClient(probe, NavigateToPose, "drive").server_is_ready)
