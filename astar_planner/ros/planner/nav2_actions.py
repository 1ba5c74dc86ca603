"""Nav2's ComputePathToPose and ComputePathThroughPoses."""

import time
from collections import deque
from typing import Any, NamedTuple

from nav_msgs.msg import Path as PathMessage
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.errors import NoPathError
from astar_planner.model.path import Path
from astar_planner.replanning.goal import Trip
from astar_planner.replanning.requests import Request
from astar_planner.replanning.sensing.clears import Clear
from astar_planner.ros.convert.nav2_fields import PLANNING_ACTIONS, report_error, stops_of
from astar_planner.ros.convert.paths import NO_POSES, action_reply, path_bytes
from astar_planner.ros.io.action_server import ActionGoal, ActionServer, SwitchedActions
from astar_planner.ros.io.spinner import steady_timer
from astar_planner.ros.planner.goal_topics import to_framed_pose
from astar_planner.ros.planner.loop import Loop
from astar_planner.ros.planner.nav2_clears import ClearRelay
from astar_planner.ros.planner.nav2_link import TICK, Nav2Link

UNHEARD_CLEARS = (
    "The global costmap's clears do not pass through this node, so it waits for two updates after "
    "each failure: start Nav2, and its container, from nav2.launch.py"
)


class Asked(NamedTuple):
    goal: ActionGoal
    at: float


class Nav2Actions(SwitchedActions):
    """One goal at a time, since each may name another plugin, with other settings."""

    def __init__(self, node: Node, loop: Loop, link: Nav2Link | None) -> None:
        self._link = link
        self._queue: deque[Asked] = deque()
        self._request: Request | None = None  # for the first in the queue
        self._node = node
        self._loop = loop
        self._last_paths: dict[ActionServer, Path] = {}

    def _serve(self) -> list[ActionServer]:
        self._relay = ClearRelay(self._node, self._begin_clear)
        self._wake = self._node.create_guard_condition(self._plan_next)
        steady_timer(self._node, TICK, self._plan_next)
        self._shown = self._node.create_publisher(PathMessage, "~/action_path", 1)
        return [
            ActionServer(self._node, action, f"~/{name}", self._enqueue)
            for name, action in PLANNING_ACTIONS.items()
        ]

    def _begin_clear(self, is_entire: bool) -> Clear:
        """The trees clear when the robot is stuck, and the route that it is stuck on is no help."""
        if is_entire:
            self._last_paths.clear()
        return self._loop.begin_clear(is_entire)

    def _enqueue(self, goal: ActionGoal) -> None:
        self._queue.append(Asked(goal, time.perf_counter()))
        self._plan_next()

    def _plan_next(self) -> None:
        self._collect()  # if a step failed before it could, the whole queue would wait for ever
        if self._request or not self._queue:
            return
        goal, asked_at = self._queue[0]
        given = goal.request
        if link := self._link:
            link.use(given.planner_id)
            patience = self._loop.listeners.inputs.settings.costmap_timeout
            if not link.is_current and time.perf_counter() < asked_at + patience:
                return
        try:
            stops = [to_framed_pose(pose, "the goal") for pose in stops_of(given)]
            start = to_framed_pose(given.start, "the start") if given.use_start else None
        except ValueError as error:
            self._answer(error, self._loop.frame)
            return
        self._request = Request(
            start,
            stops,
            previous=self._last_paths.get(goal.server),
            cancelled=lambda: goal.is_cancelling,
            is_on_live_costmap=link is not None,
            static_map=link.static_map if link else None,
        )
        self._loop.ask(self._request, self._collect)

    def _collect(self) -> None:
        if (request := self._request) and request.outcome is not None:
            self._answer(request.outcome, request.frame, request.trip)

    def _answer(self, outcome: Any, frame: str, trip: Trip | None = None) -> None:
        goal, began = self._queue.popleft()
        self._request = None
        if self._queue:
            self._wake.trigger()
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
            if self._link and isinstance(outcome, NoPathError) and not self._relay.services:
                self._node.get_logger().warning(UNHEARD_CLEARS, once=True)
                self._link.await_updates()
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)
        goal.server.finish(goal, action_reply(response, poses, header))
        if self._shown.get_subscription_count():
            self._shown.publish(path_bytes(poses, header))
