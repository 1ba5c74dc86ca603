"""`goal_pose` and `goal_poses`."""

from collections.abc import Sequence

from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.node import Node

from astar_planner.limits import MAX_VIA_POINTS
from astar_planner.replanning.goal import FramedPose, Goal
from astar_planner.ros.convert.messages import frame_of, to_pose
from astar_planner.ros.planner.loop import Loop

QUEUE_LENGTH = 100  # a goal that is dropped from the queue would get no answer


def subscribe_to_goals(node: Node, loop: Loop) -> None:
    def one_pose(message: PoseStamped) -> None:
        loop.set_goal(*to_goal([message], message.header.stamp))

    def many_poses(message: PoseArray) -> None:
        given = message.poses[: MAX_VIA_POINTS + 2]
        poses = [PoseStamped(header=message.header, pose=pose) for pose in given]
        loop.set_goal(*to_goal(poses, message.header.stamp))

    node.create_subscription(PoseStamped, "goal_pose", one_pose, QUEUE_LENGTH)
    node.create_subscription(PoseArray, "goal_poses", many_poses, QUEUE_LENGTH)


def to_goal(poses: Sequence[PoseStamped], stamp: Time) -> tuple[Goal, ValueError | None]:
    """And the reason to refuse it, if there is one."""
    name = f"{stamp.sec}.{stamp.nanosec:09d}"
    try:
        if not poses:
            raise ValueError("the goal has no poses: give at least one")
        if len(poses) > MAX_VIA_POINTS + 1:
            raise ValueError(f"the goal is past the limit of {MAX_VIA_POINTS:,} waypoints")
        return Goal(tuple(to_framed_pose(pose, "the goal") for pose in poses), name), None
    except ValueError as error:
        return Goal((), name), error


def to_framed_pose(message: PoseStamped, name: str) -> FramedPose:
    return FramedPose(to_pose(message.pose, name), frame_of(message.header))
