"""What the node tells people: log lines and `/diagnostics`."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from astar_planner.model.path import Path
from astar_planner.replanning.goal_tracker import State

PERIOD = 1.0
FAULT_MEMORY = 5.0  # seconds for which a fault warns, and is not logged again


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node, self._log = node, node.get_logger()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._state, self._problem, self._last_failure = State.IDLE, "", ""
        self._fault, self._fault_ends = "", 0.0
        self.lack = "compiling the kernels, which only the first start does"
        self.planning_time = 0.0
        self.has_tables = False

    def fault(self, line: str) -> None:
        """Bad input, or a failed request, that leaves the active goal alone."""
        is_new = _wording(line) != _wording(self._fault)
        self._last_failure = self._fault = line
        if is_new or time.monotonic() > self._fault_ends:
            self._fault_ends = time.monotonic() + FAULT_MEMORY
            self._log.error(line)
            self.publish()

    def note_path(self, path: Path) -> None:
        moved = f", with the goal moved {path.goal_offset:.2f} m" if path.goal_offset else ""
        self._log.info(f"Planned {path.length:.2f} m in {1000 * self.planning_time:.1f} ms{moved}")

    def show(self, state: State, problem: str, is_new_goal: bool) -> None:
        changed = state is not self._state
        self._state, self._problem = state, problem
        if state in (State.BLOCKED, State.FAILED):
            self._last_failure = problem
        if not changed and not (problem and is_new_goal):
            return
        if state is State.WAITING:
            self._log.warning(f"The goal is waiting: {problem}")
        elif problem:
            self._log.error(
                f"The goal {'failed' if state is State.FAILED else 'is blocked'}: {problem}"
            )
        elif state is State.REACHED:
            self._log.info("Reached the goal")
        self.publish()

    def publish(self) -> None:
        recent_fault = self._fault if time.monotonic() < self._fault_ends else ""
        detail = self._problem or recent_fault or self.lack
        level = DiagnosticStatus.WARN if detail else DiagnosticStatus.OK
        if self._state in (State.BLOCKED, State.FAILED):
            level = DiagnosticStatus.ERROR
        values = {
            "state": self._state.value,
            "last_failure": self._last_failure,
            "planning_time_ms": f"{1000 * self.planning_time:.3f}",
            "tables": "ready" if self.has_tables else "none",
        }
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            hardware_id="none",
            message=f"{self._state.value}: {detail}" if detail else self._state.value,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)


def _wording(line: str) -> str:
    """The same for one fault, whatever the stamps in it."""
    return "".join(filter(str.isalpha, line))
