"""What the node tells people and applications: log lines, `/diagnostics` and `~/status`."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from astar_planner.model.path import Path
from astar_planner.replanning.goal import State, Status
from astar_planner.replanning.planning_thread import PlanningThread
from astar_planner.replanning.supervisor import Decision
from astar_planner.ros.io.qos import LATCHED

PERIOD = 1.0  # seconds; the rate that diagnostic aggregators expect
FAILURE_MEMORY = 5.0  # seconds for which a failed request warns, and is not logged again
ENDED_BY_THE_USER = State.CANCELLED, State.OVERTAKEN
IN_TROUBLE = State.BLOCKED, State.FAILED


class Diagnostics:
    def __init__(self, node: Node, thread: PlanningThread) -> None:
        self._node = node
        self._log = node.get_logger()
        self._thread = thread
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._statuses = node.create_publisher(DiagnosticStatus, "~/status", LATCHED)
        self._name = node.get_fully_qualified_name().lstrip("/")
        self._status = Status()
        self._fault = ""
        self._last_failure = ""
        self._warning = ""
        self._warning_ends = 0.0
        self._planning_time = 0.0
        self._next_repeat = 0.0
        self._is_compiling = True
        self._publish_status(self._status)

    def note(self, decision: Decision, fault: Exception | None, status: Status) -> None:
        """`fault` is that of the inputs, and `status` the present one."""
        if decision.search_seconds is not None:
            self._planning_time = decision.search_seconds
        if decision.publishes and decision.path:
            self._log_path(decision.path)
        for change in decision.statuses:
            self._publish_status(change)
            self._log_change(change)
        self._status = status
        has_new_fault = self._note_fault(fault)
        has_compiled = self._is_compiling and self._thread.is_ready
        if has_compiled:
            self._is_compiling = False
            self._log.info("Ready for goals")
        if status.state in IN_TROUBLE and (decision.statuses or status.state.is_active):
            self._last_failure = str(status.error)
        if decision.statuses or has_new_fault or has_compiled:
            self._publish_diagnostics()

    def note_failure(self, line: str) -> None:
        """Of a request, which leaves the active goal alone."""
        is_new = _wording(line) != _wording(self._warning)
        self._last_failure = self._warning = line
        if is_new or time.monotonic() > self._warning_ends:
            self._warning_ends = time.monotonic() + FAILURE_MEMORY
            self._log.error(line)
            self._publish_diagnostics()

    def repeat(self) -> None:
        """Call often."""
        if time.monotonic() >= self._next_repeat:
            self._next_repeat = time.monotonic() + PERIOD
            self._publish_diagnostics()
            if self._status.state.is_active:
                self._publish_status(self._status)

    def _note_fault(self, fault: Exception | None) -> bool:
        """Returns whether it differs from the last one."""
        line = str(fault or "")
        is_new = _wording(line) != _wording(self._fault)
        self._fault = line
        if is_new and fault:
            self._last_failure = line
            if not self._status.state.is_active:
                self._log.warning(f"Planning nothing: {fault}")
        return is_new

    def _log_path(self, path: Path) -> None:
        moved = f", with the goal moved {path.goal_offset:.2f} m" if path.goal_offset else ""
        self._log.info(f"Planned {path.length:.2f} m in {1000 * self._planning_time:.1f} ms{moved}")

    def _log_change(self, status: Status) -> None:
        if status.state is State.WAITING and status.error:
            self._log.warning(f"The goal is waiting: {status.error}")
        elif status.state in IN_TROUBLE:
            verb = "failed" if status.state is State.FAILED else "is blocked"
            self._log.error(f"The goal {verb}: {status.error}")
        elif status.state is State.REACHED:
            self._log.info("Reached the goal")

    def _publish_status(self, status: Status) -> None:
        message = self._message(
            status.state,
            str(status.error or ""),
            is_error=status.state in IN_TROUBLE,
            goal_stamp=status.goal.stamp if status.goal else "",
            error=status.error_name,
            distance_remaining=f"{status.distance_remaining:.3f}",
            goal_offset=f"{status.goal_offset:.3f}",
        )
        self._statuses.publish(message)

    def _publish_diagnostics(self) -> None:
        shown = Status() if self._status.state in ENDED_BY_THE_USER else self._status
        details = [str(shown.error or ""), self._fault]
        if time.monotonic() < self._warning_ends:
            details.append(self._warning)
        if self._is_compiling:
            details.append("compiling the kernels, which only the first start does")
        status = self._message(
            shown.state,
            "; ".join(dict.fromkeys(filter(None, details))),
            is_error=bool(shown.error or self._fault),
            last_failure=self._last_failure,
            planning_time_ms=f"{1000 * self._planning_time:.3f}",
            tables="ready" if self._thread.has_tables else "none",
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(message)

    def _message(self, state: State, detail: str, is_error: bool, **keys: str) -> DiagnosticStatus:
        level = DiagnosticStatus.WARN if detail else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if is_error else level,
            name=self._name,
            hardware_id="none",
            message=f"{state.value}: {detail}" if detail else state.value,
            values=[KeyValue(key=k, value=v) for k, v in {"state": state.value, **keys}.items()],
        )


def _wording(line: str) -> str:
    """The same for one fault, whatever the stamps in it."""
    return "".join(filter(str.isalpha, line))
