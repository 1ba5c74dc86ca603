"""NavigateToPose and NavigateThroughPoses: a thin shell on the supervisor's one goal."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.task import Future

from astar_planner.errors import TransformError
from astar_planner.replanning.goal import Goal, State, Status
from astar_planner.ros.convert.messages import fill_pose
from astar_planner.ros.planner.goal_topics import to_goal
from astar_planner.ros.planner.loop import Loop

try:
    from nav2_msgs.action import NavigateThroughPoses, NavigateToPose

    ACTIONS = {"navigate_to_pose": NavigateToPose, "navigate_through_poses": NavigateThroughPoses}
except ImportError:
    ACTIONS = {}

FEEDBACK_PERIOD = 0.2
UNKNOWN_ERROR = 200  # Nav2's planners' own, for the releases whose result names none


@dataclass
class Navigation:
    handle: Any
    feedback: Any
    began: float
    ending: Future  # of its last status


class NavigationActions:
    def __init__(self, node: Node, loop: Loop) -> None:
        self._node, self._loop, self._enabled = node, loop, False
        self._servers: list[ActionServer] = []
        self._running: dict[Goal | None, Navigation] = {}
        loop.on_status = self._on_status

    def enable(self, wanted: bool) -> None:
        """Once made, the servers stay, for the goal in hand; disabled, they reject goals."""
        self._enabled = wanted
        if wanted and not self._servers:
            self._servers = [self._serve(name, action) for name, action in ACTIONS.items()]
            self._node.create_timer(FEEDBACK_PERIOD, self._give_feedback)

    def _serve(self, name: str, action: Any) -> ActionServer:
        async def execute(handle: Any) -> Any:
            return await self._execute(handle, action)

        return ActionServer(
            self._node,
            action,
            name,
            execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self._enabled else GoalResponse.REJECT,
            cancel_callback=self._cancel,
        )

    async def _execute(self, handle: Any, action: Any) -> Any:
        request, result = handle.request, action.Result()
        # In a nav_msgs/Goals from Kilted.
        poses = [request.pose] if hasattr(request, "pose") else request.poses
        poses = getattr(poses, "goals", poses)
        goal, refusal = to_goal(poses, poses[-1].header.stamp if poses else Time())
        ending, now = Future(executor=self._node.executor), self._loop.listeners.now()
        self._running[goal] = Navigation(handle, action.Feedback(), now, ending)
        if not handle.is_cancel_requested:
            self._loop.set_goal(goal, refusal)
            status = await ending
        del self._running[goal]
        if handle.is_cancel_requested:
            handle.canceled()
        elif status.state is State.REACHED:
            handle.succeed()
        else:
            if hasattr(result, "error_code"):  # Humble has none
                result.error_code = getattr(result, "UNKNOWN", UNKNOWN_ERROR)
                result.error_msg = f"{type(status.error).__name__}: {status.error}"
            handle.abort()
        return result

    def _cancel(self, handle: Any) -> CancelResponse:
        navigation = self._running.get(self._loop.supervisor.status.goal)
        if navigation and navigation.handle is handle:
            self._loop.cancel()
        return CancelResponse.ACCEPT

    def _on_status(self, status: Status) -> None:
        if not status.state.is_active and (navigation := self._running.get(status.goal)):
            navigation.ending.set_result(status)

    def _give_feedback(self) -> None:
        status, listeners = self._loop.supervisor.status, self._loop.listeners
        if not (status.state.is_active and (navigation := self._running.get(status.goal))):
            return
        feedback = navigation.feedback
        feedback.distance_remaining = float(status.distance_remaining)
        feedback.navigation_time = Duration(seconds=listeners.now() - navigation.began).to_msg()
        if hasattr(feedback, "number_of_poses_remaining"):
            feedback.number_of_poses_remaining = status.stops_remaining
        with suppress(TransformError):
            fill_pose(feedback.current_pose.pose, listeners.robot(self._loop.frame))
            feedback.current_pose.header.frame_id = self._loop.frame
            feedback.current_pose.header.stamp = self._node.get_clock().now().to_msg()
        navigation.handle.publish_feedback(feedback)
