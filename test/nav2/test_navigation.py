"""NavigateToPose and NavigateThroughPoses, with a robot that drives."""

import pytest
from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from rclpy.action import ActionClient

from support.dds import Probe
from support.planner_node import stamped, start_a_robot


@pytest.fixture(scope="module")
def planner():
    with Probe() as probe:
        yield start_a_robot(probe, serve_navigation_actions=True)


def send(planner, *stops, on_feedback=None):
    probe, poses = planner.probe, [stamped(*stop) for stop in stops]
    if len(stops) == 1:
        client = ActionClient(probe, NavigateToPose, "navigate_to_pose")
        goal = NavigateToPose.Goal(pose=poses[0])
    else:
        client = ActionClient(probe, NavigateThroughPoses, "navigate_through_poses")
        goal = NavigateThroughPoses.Goal(poses=poses)
    probe.wait_for(client.server_is_ready)
    return probe.result_of(client.send_goal_async(goal, on_feedback))


def finish(planner, handle):
    return planner.probe.result_of(handle.get_result_async())


def test_a_three_stop_patrol_with_feedback(planner):
    heard = []
    handle = send(planner, (1.2, 0), (1.2, 1), (0, 0, 3), on_feedback=heard.append)
    assert finish(planner, handle).status == GoalStatus.STATUS_SUCCEEDED
    feedback = [each.feedback for each in heard]
    assert list(dict.fromkeys(each.number_of_poses_remaining for each in feedback)) == [3, 2, 1]
    assert feedback[-1].distance_remaining < 0.5 < 3 < max(f.distance_remaining for f in feedback)
    assert max(each.current_pose.pose.position.y for each in feedback) > 0.8


@pytest.mark.parametrize(("stops", "words"), [([(50, 0)], "GoalOutsideMapError"), ([], "no poses")])
def test_a_failure_aborts_with_the_reason(planner, stops, words):
    reply = finish(planner, send(planner, *stops))
    assert reply.status == GoalStatus.STATUS_ABORTED
    assert words in reply.result.error_msg


def test_a_newer_goal_aborts_the_older_and_a_cancel_stops_the_robot(planner):
    first, second = send(planner, (3, 2)), send(planner, (3, -1))
    assert finish(planner, first).status == GoalStatus.STATUS_ABORTED
    planner.probe.result_of(second.cancel_goal_async())
    assert finish(planner, second).status == GoalStatus.STATUS_CANCELED
    planner.probe.wait_for(lambda: not planner.plans[-1].poses)
