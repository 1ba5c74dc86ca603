"""The server's side of ROS's action protocol, on plain callbacks.

rclpy's server needs its executor, sends only results that are objects, and publishes every recent
goal three times for each new one.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default

from astar_planner.ros.convert.messages import seconds
from astar_planner.ros.io.spinner import Reply, serve_deferred

# Seconds for which a result is kept, until it has been fetched and after. Nav2 asks every second.
KEPT_UNREAD = 900.0
KEPT_READ = 10.0


class Expiry(NamedTuple):
    due: float
    key: bytes


class ActionGoal:
    """A goal that has been accepted. `ActionServer.finish` ends it."""

    def __init__(self, server: "ActionServer", request: Any, info: GoalInfo) -> None:
        self.server = server
        self.request = request
        self.entry = GoalStatus(goal_info=info, status=GoalStatus.STATUS_EXECUTING)
        self.response: Any = None
        self.readers: list[Reply] = []

    @property
    def is_cancelling(self) -> bool:
        return self.entry.status == GoalStatus.STATUS_CANCELING


class ActionServer:
    """While `accepts` is false it rejects new goals. It agrees to every cancellation."""

    def __init__(
        self,
        node: Node,
        action: Any,
        name: str,
        on_goal: Callable[[ActionGoal], None],
        on_cancel: Callable[[ActionGoal], None] = lambda _goal: None,
    ) -> None:
        self.action = action
        self.accepts = True
        self._types = action.Impl
        self._clock = node.get_clock()
        self._on_goal = on_goal
        self._on_cancel = on_cancel
        self._active: dict[bytes, ActionGoal] = {}
        self._finished: dict[bytes, ActionGoal] = {}
        self._expiries: dict[float, deque[Expiry]] = {KEPT_UNREAD: deque(), KEPT_READ: deque()}
        parts = f"{node.resolve_topic_name(name)}/_action"  # so that it can be remapped by name
        types = action.Impl
        serve_deferred(node, types.SendGoalService, f"{parts}/send_goal", self._send_goal)
        serve_deferred(node, types.GetResultService, f"{parts}/get_result", self._get_result)
        serve_deferred(node, CancelGoal, f"{parts}/cancel_goal", self._cancel_goal)
        self._feedback = node.create_publisher(types.FeedbackMessage, f"{parts}/feedback", 10)
        self._status = node.create_publisher(
            GoalStatusArray, f"{parts}/status", qos_profile_action_status_default
        )

    def new_response(self, goal: ActionGoal, succeeded: bool) -> Any:
        """With the goal's last status, and a blank `result` to fill in."""
        status = GoalStatus.STATUS_SUCCEEDED if succeeded else GoalStatus.STATUS_ABORTED
        goal.entry.status = GoalStatus.STATUS_CANCELED if goal.is_cancelling else status
        return self._types.GetResultService.Response(status=goal.entry.status)

    def finish(self, goal: ActionGoal, response: Any) -> None:
        key = _key(goal.entry.goal_info)
        self._finished[key] = self._active.pop(key)
        goal.response = response
        self._keep(key, KEPT_READ if goal.readers else KEPT_UNREAD)
        while goal.readers:
            goal.readers.pop()(response)
        self._publish_status(goal)

    def give_feedback(self, goal: ActionGoal, feedback: Any) -> None:
        goal_id = goal.entry.goal_info.goal_id
        self._feedback.publish(self._types.FeedbackMessage(goal_id=goal_id, feedback=feedback))

    def _send_goal(self, request: Any, reply: Reply) -> None:
        key = _key(request)
        stamp = self._clock.now().to_msg()
        accepted = self.accepts and key not in self._active and key not in self._finished
        reply(self._types.SendGoalService.Response(accepted=accepted, stamp=stamp))
        if accepted:
            info = GoalInfo(goal_id=request.goal_id, stamp=stamp)
            self._active[key] = goal = ActionGoal(self, request.goal, info)
            self._on_goal(goal)
            if key in self._active:
                self._publish_status()

    def _get_result(self, request: Any, reply: Reply) -> None:
        key = _key(request)
        if key in self._active:
            self._active[key].readers.append(reply)
        elif key in self._finished:
            reply(self._finished[key].response)
            self._keep(key, KEPT_READ)
        else:
            reply(self._types.GetResultService.Response(status=GoalStatus.STATUS_UNKNOWN))

    def _cancel_goal(self, request: CancelGoal.Request, reply: Reply) -> None:
        """The goal with that id, and all that were accepted by that time. With neither, all."""
        key = _key(request.goal_info)
        until = seconds(request.goal_info.stamp)
        cancels_all = not (any(key) or until)

        def is_named(goal: ActionGoal) -> bool:
            info = goal.entry.goal_info
            return _key(info) == key or (until != 0 and seconds(info.stamp) <= until)

        goals = [goal for goal in self._active.values() if cancels_all or is_named(goal)]
        response = CancelGoal.Response(goals_canceling=[goal.entry.goal_info for goal in goals])
        if any(key) and not goals:
            is_over = key in self._finished
            response.return_code = (
                response.ERROR_GOAL_TERMINATED if is_over else response.ERROR_UNKNOWN_GOAL_ID
            )
        reply(response)
        for goal in goals:
            goal.entry.status = GoalStatus.STATUS_CANCELING
        self._publish_status()
        for goal in goals:
            self._on_cancel(goal)

    def _keep(self, key: bytes, duration: float) -> None:
        """Also drops the results whose time is up."""
        now = time.monotonic()
        self._expiries[duration].append(Expiry(now + duration, key))
        for queue in self._expiries.values():
            while queue and queue[0].due < now:
                self._finished.pop(queue.popleft().key, None)

    def _publish_status(self, *finished: ActionGoal) -> None:
        entries = [goal.entry for goal in (*finished, *self._active.values())]
        self._status.publish(GoalStatusArray(status_list=entries))


class SwitchedActions:
    """Servers that a parameter turns on. Turned off, they stay for the goals in hand."""

    _servers: Sequence[ActionServer] = ()

    def enable(self, wanted: bool) -> None:
        if wanted and not self._servers:
            self._servers = self._serve()
        for server in self._servers:
            server.accepts = wanted

    def _serve(self) -> Sequence[ActionServer]:
        raise NotImplementedError


def _key(holder: Any) -> bytes:
    return bytes(holder.goal_id.uuid)
