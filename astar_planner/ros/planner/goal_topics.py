"""`goal_pose`, `goal_poses` and `~/waypoint`."""

from collections.abc import Sequence

from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, PoseArray, PoseStamped
from rclpy.node import Node

from astar_planner.limits import MAX_VIA_POINTS
from astar_planner.model.geometry import coordinates
from astar_planner.replanning.goal import FramedPose, Goal
from astar_planner.ros.convert.messages import frame_of, to_pose
from astar_planner.ros.planner.loop import Loop

QUEUE_LENGTH = 100  # a goal that is dropped from the queue would get no answer


def subscribe_to_goals(node: Node, loop: Loop) -> None:
    def waypoint(message: PointStamped) -> None:
        try:
            if len(loop.next_waypoints) == MAX_VIA_POINTS:
                raise ValueError(f"it is past the limit of {MAX_VIA_POINTS:,}")
            point = coordinates("it", (message.point.x, message.point.y))
            loop.next_waypoints += (FramedPose(point, frame_of(message.header)),)
        except ValueError as error:
            loop.diagnostics.note_failure(f"Ignoring a waypoint: {error}")

    def one_pose(message: PoseStamped) -> None:
        goal, refusal = to_goal([message], message.header.stamp)
        if refusal is None:
            goal = Goal((*loop.next_waypoints, *goal.stops), goal.stamp)
        loop.next_waypoints = ()
        loop.set_goal(goal, refusal)

    def many_poses(message: PoseArray) -> None:
        given = message.poses[: MAX_VIA_POINTS + 2]
        poses = [PoseStamped(header=message.header, pose=pose) for pose in given]
        loop.set_goal(*to_goal(poses, message.header.stamp))

    # First, so that a goal does not overtake the waypoints that were sent before it.
    node.create_subscription(PointStamped, "~/waypoint", waypoint, QUEUE_LENGTH)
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
