"""Answers Nav2's planning requests while the planner is down, and is silent otherwise.

A behaviour tree gives up on a goal that is not acknowledged, and waits for ever for a result that
a crash has lost. This node hears the same requests as the planner. After a crash it acknowledges
them, and aborts them once the planner is back, with a code that makes Nav2's trees ask again.
Meanwhile it also passes on the clears of the costmap.
"""

import math
import signal
import sys
import time
from collections import deque
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from astar_planner.errors import PlanningTimeoutError
from astar_planner.replanning.sensing.clears import Clear
from astar_planner.ros.convert.nav2_fields import PLANNING_ACTIONS, report_error
from astar_planner.ros.io.running import run_node
from astar_planner.ros.io.spinner import Reply, serve_deferred, steady_timer
from astar_planner.ros.planner.nav2_clears import ClearRelay

PLANNER_DIED = signal.SIGUSR1  # from the launch file, long before DDS would notice
LONGEST_HOLD = 20.0  # s, for a planner that does not come back
DISCOVERY_TIME = 3.0  # s for a new planner to find its clients and every part of TF
REMEMBERED = 8  # requests of each kind. Clients ignore a second answer to one.
MOST_UNANSWERED = 1000  # rmw_zenoh keeps each such request until its service is destroyed


class Nav2StandbyNode(Node):
    def __init__(self) -> None:
        super().__init__("nav2_standby")
        self._planner_name = f"{self.get_namespace()}/astar_planner".lstrip("/")
        self._silent_from = math.inf
        self._acknowledgements: deque[partial[None]] = deque(maxlen=REMEMBERED)
        self._aborts: deque[partial[None]] = deque(maxlen=REMEMBERED)
        self._held: list[partial[None]] = []
        self._held_since = 0.0
        self._listen()
        self._clears = ClearRelay(self, partial(Clear, 0.0))
        self._clears.withdraw()
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        steady_timer(self, 1.0, self._tidy)
        death = self.create_guard_condition(self._on_death)
        signal.signal(PLANNER_DIED, lambda _number, _frame: death.trigger())

    def _listen(self) -> None:
        self._heard = 0
        self._listeners = []
        for name, action in PLANNING_ACTIONS.items():
            goal = action.Impl.SendGoalService
            result = action.Impl.GetResultService
            accepted = goal.Response(accepted=True)
            aborted = result.Response(status=GoalStatus.STATUS_ABORTED)
            report_error(aborted.result, PlanningTimeoutError("the planner crashed: ask again"))
            on_goal = partial(self._hear, self._acknowledgements, accepted)
            on_result = partial(self._hear, self._aborts, aborted)
            parts = f"{self.resolve_topic_name(name)}/_action"
            self._listeners += [
                serve_deferred(self, goal, f"{parts}/send_goal", on_goal),
                serve_deferred(self, result, f"{parts}/get_result", on_result),
            ]

    def _hear(self, answers: deque, response: Any, _request: Any, reply: Reply) -> None:
        self._heard += 1
        answers.append(partial(reply, response))
        if time.monotonic() < self._silent_from:
            self._take_over()

    def _on_death(self) -> None:
        self.get_logger().warning("The planner has died: holding Nav2's requests until it is back")
        self._silent_from = math.inf
        self._clears.offer()
        self._take_over()

    def _take_over(self) -> None:
        while self._acknowledgements:
            self._acknowledgements.pop()()
        if not self._held:
            self._held_since = time.monotonic()
        self._held += self._aborts
        self._aborts.clear()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name == self._planner_name:
                if self._silent_from == math.inf:
                    self._silent_from = time.monotonic() + DISCOVERY_TIME
                    print("The planner is up", flush=True)  # the launch file waits for this
                if status.level != DiagnosticStatus.ERROR and time.monotonic() > self._silent_from:
                    self._release()

    def _tidy(self) -> None:
        if time.monotonic() - self._held_since > LONGEST_HOLD:
            self._release()
        if time.monotonic() > self._silent_from:
            self._clears.withdraw()
        if self._heard > MOST_UNANSWERED and not self._held:
            self._acknowledgements.clear()
            self._aborts.clear()
            for service in self._listeners:
                self.destroy_service(service)
            self._listen()

    def _release(self) -> None:
        while self._held:
            self._held.pop()()


def main() -> int:
    return run_node(Nav2StandbyNode)


if __name__ == "__main__":
    sys.exit(main())
