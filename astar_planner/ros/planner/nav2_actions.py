"""Nav2's ComputePathToPose and ComputePathThroughPoses."""

import time
from functools import partial
from typing import Any

from nav_msgs.msg import Path as PathMessage
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.model.path import Path
from astar_planner.replanning.goal import Trip
from astar_planner.replanning.requests import Request
from astar_planner.ros.convert.nav2_fields import PLANNING_ACTIONS, report_error, stops_of
from astar_planner.ros.convert.paths import NO_POSES, action_reply, path_bytes
from astar_planner.ros.io.action_server import ActionGoal, ActionServer, SwitchedActions
from astar_planner.ros.planner.goal_topics import to_framed_pose
from astar_planner.ros.planner.loop import Loop
from astar_planner.ros.planner.nav2_clears import ClearRelay


class Nav2Actions(SwitchedActions):
    def __init__(self, node: Node, loop: Loop) -> None:
        self._node = node
        self._loop = loop
        self._last_paths: dict[ActionServer, Path] = {}

    def _serve(self) -> list[ActionServer]:
        ClearRelay(self._node, self._loop)
        self._shown = self._node.create_publisher(PathMessage, "~/action_path", 1)
        return [
            ActionServer(self._node, action, f"~/{name}", self._plan)
            for name, action in PLANNING_ACTIONS.items()
        ]

    def _plan(self, goal: ActionGoal) -> None:
        given = goal.request
        answer = partial(self._answer, goal, time.perf_counter())
        try:
            stops = [to_framed_pose(pose, "the goal") for pose in stops_of(given)]
            start = to_framed_pose(given.start, "the start") if given.use_start else None
        except ValueError as error:
            answer(error, self._loop.frame)
            return
        previous = self._last_paths.get(goal.server)
        request = Request(start, stops, previous=previous, cancelled=lambda: goal.is_cancelling)
        self._loop.ask(request, lambda: answer(request.outcome, request.frame, request.trip))

    def _answer(
        self, goal: ActionGoal, began: float, outcome: Any, frame: str, trip: Trip | None = None
    ) -> None:
        response = goal.server.new_response(goal, succeeded=isinstance(outcome, Path))
        response.result.planning_time = Duration(seconds=time.perf_counter() - began).to_msg()
        if goal.is_cancelling:
            poses = NO_POSES
        elif isinstance(outcome, Path):
            poses = outcome.poses
            self._last_paths[goal.server] = outcome
        else:
            poses = NO_POSES
            self._loop.diagnostics.note_failure(f"Nav2's request failed: {outcome}", trip)
            report_error(response.result, outcome)
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)
        goal.server.finish(goal, action_reply(response, poses, header))
        if self._shown.get_subscription_count():
            self._shown.publish(path_bytes(poses, header))
