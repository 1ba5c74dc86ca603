"""NavigateToPose and NavigateThroughPoses: a thin shell on the supervisor's one goal."""

from contextlib import suppress
from typing import NamedTuple

from builtin_interfaces.msg import Time
from rclpy.duration import Duration
from rclpy.node import Node

from astar_planner.errors import TransformError
from astar_planner.replanning.goal import Goal, State, Status
from astar_planner.ros.convert.messages import fill_pose
from astar_planner.ros.convert.nav2_fields import NAVIGATION_ACTIONS
from astar_planner.ros.io.action_server import ActionGoal, ActionServer, SwitchedActions
from astar_planner.ros.planner.goal_topics import to_goal
from astar_planner.ros.planner.loop import Loop

FEEDBACK_PERIOD = 0.2
UNKNOWN_ERROR = 200  # Nav2's planners' own, for the releases whose result names none


class Navigation(NamedTuple):
    handle: ActionGoal
    began: float


class NavigationActions(SwitchedActions):
    def __init__(self, node: Node, loop: Loop) -> None:
        self._node = node
        self._loop = loop
        self._running: dict[Goal | None, Navigation] = {}
        loop.on_status = self._on_status

    def _serve(self) -> list[ActionServer]:
        self._node.create_timer(FEEDBACK_PERIOD, self._give_feedback)
        return [
            ActionServer(self._node, action, name, self._begin, self._cancel)
            for name, action in NAVIGATION_ACTIONS.items()
        ]

    def _begin(self, handle: ActionGoal) -> None:
        request = handle.request
        poses = [request.pose] if hasattr(request, "pose") else request.poses
        poses = getattr(poses, "goals", poses)  # in a nav_msgs/Goals from Kilted
        goal, refusal = to_goal(poses, poses[-1].header.stamp if poses else Time())
        self._running[goal] = Navigation(handle, self._loop.listeners.now())
        self._loop.set_goal(goal, refusal)

    def _cancel(self, handle: ActionGoal) -> None:
        navigation = self._running.get(self._loop.supervisor.status.goal)
        if navigation and navigation.handle is handle:
            self._loop.cancel()

    def _on_status(self, status: Status) -> None:
        if status.state.is_active or status.goal not in self._running:
            return
        handle = self._running.pop(status.goal).handle
        is_reached = status.state is State.REACHED
        has_failed = not (is_reached or handle.is_cancelling)
        response = handle.server.new_response(handle, succeeded=is_reached)
        result = response.result
        if has_failed and hasattr(result, "error_code"):  # Humble has none
            result.error_code = getattr(result, "UNKNOWN", UNKNOWN_ERROR)
            result.error_msg = f"{status.error_name}: {status.error}"
        handle.server.finish(handle, response)

    def _give_feedback(self) -> None:
        status = self._loop.supervisor.status
        listeners = self._loop.listeners
        navigation = self._running.get(status.goal)
        if not (status.state.is_active and navigation):
            return
        server = navigation.handle.server
        feedback = server.action.Feedback()
        feedback.distance_remaining = float(status.distance_remaining)
        feedback.navigation_time = Duration(seconds=listeners.now() - navigation.began).to_msg()
        if hasattr(feedback, "number_of_poses_remaining"):
            feedback.number_of_poses_remaining = status.stops_remaining
        with suppress(TransformError):
            fill_pose(feedback.current_pose.pose, listeners.robot(self._loop.frame))
            feedback.current_pose.header.frame_id = self._loop.frame
            feedback.current_pose.header.stamp = self._node.get_clock().now().to_msg()
        server.give_feedback(navigation.handle, feedback)
