"""What the node tells people and applications: log lines, `/diagnostics` and `~/status`."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from astar_planner.errors import InputError
from astar_planner.model.path import Path
from astar_planner.replanning.goal import State, Status, Trip
from astar_planner.replanning.planning_thread import PlanningThread
from astar_planner.replanning.supervisor import Decision
from astar_planner.ros.io.qos import LATCHED

PERIOD = 1.0  # seconds; the rate that diagnostic aggregators expect
FAILURE_MEMORY = 5.0  # seconds for which a failed request warns, and is not logged again
START_UP = 5.0  # seconds in which the other nodes of a launch start, so a missing input is no news
COMPILING = "compiling the kernels, which takes up to a minute the first time; goals wait for it"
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
        self._logs_faults_from = time.monotonic() + START_UP
        self._unlogged_fault = False
        self._log.info(COMPILING.capitalize())
        self._publish_status(self._status)

    @property
    def shown(self) -> Status:
        return Status() if self._status.state in ENDED_BY_THE_USER else self._status

    @property
    def details(self) -> list[str]:
        """All that a person should know besides the state."""
        is_recent = time.monotonic() < self._warning_ends
        details = *self._details_of(self.shown), self._fault, self._warning if is_recent else ""
        return list(dict.fromkeys(filter(None, details)))

    @property
    def is_error(self) -> bool:
        return bool(self.shown.error or self._fault)

    def note(self, decision: Decision, fault: Exception | None, status: Status) -> None:
        """`fault` is that of the inputs, and `status` the present one."""
        if decision.search_seconds is not None:
            self._planning_time = decision.search_seconds
        if decision.publishes and decision.path:
            self._log_path(decision.path)
        has_compile_news = self._note_compiling()
        for change in decision.statuses:
            self._publish_status(change)
            self._log_change(change)
            self._status = change
        self._status = status
        has_new_fault = self._note_fault(fault)
        if has_compile_news and status.state in (State.IDLE, State.WAITING):
            self._publish_status(status)
        if status.state in IN_TROUBLE and (decision.statuses or status.state.is_active):
            self._last_failure = str(status.error)
        if decision.statuses or has_new_fault or has_compile_news:
            self._publish_diagnostics()

    def note_failure(self, line: str, trip: Trip | None = None) -> None:
        """Of a request, which leaves the active goal alone."""
        is_new = _wording(line) != _wording(self._warning)
        self._last_failure = self._warning = line
        if is_new or time.monotonic() > self._warning_ends:
            self._warning_ends = time.monotonic() + FAILURE_MEMORY
            self._log.error(line + _as_flags(trip))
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
        if is_new:
            self._last_failure = line or self._last_failure
            self._unlogged_fault = bool(fault) and not self._status.state.is_active
        if self._unlogged_fault and time.monotonic() >= self._logs_faults_from:
            self._unlogged_fault = False
            self._log.warning(f"Planning nothing: {fault}")
        return is_new

    def _note_compiling(self) -> bool:
        """Returns whether it has begun or ended."""
        if self._is_compiling == self._thread.is_compiling:
            return False
        self._is_compiling = not self._is_compiling
        self._log.info(COMPILING.capitalize() if self._is_compiling else "Ready for goals")
        return True

    def _log_path(self, path: Path) -> None:
        start, end = (f"({x:.2f}, {y:.2f})" for x, y, _ in path.poses[[0, -1]].tolist())
        moved = f", with the goal moved {path.goal_offset:.2f} m" if path.goal_offset else ""
        self._log.info(
            f"Planned {path.length:.2f} m from {start} to {end} "
            f"in {1000 * self._planning_time:.1f} ms{moved}"
        )

    def _log_change(self, status: Status) -> None:
        logged = len(self._status.skipped) if status.goal is self._status.goal else 0
        for each in status.skipped[logged:]:
            self._log.warning(f"Skipped waypoint {each.number}: {each.error}")
        if status.state is State.WAITING and status.error:
            self._log.warning(f"The goal is waiting: {status.error}")
        elif status.state in IN_TROUBLE:
            verb = "failed" if status.state is State.FAILED else "is blocked"
            trip = None if isinstance(status.error, InputError) else status.trip
            self._log.error(f"The goal {verb}: {status.error}{_as_flags(trip)}")
        elif status.state is State.REACHED:
            self._log.info("Reached the goal")

    def _details_of(self, status: Status) -> list[str]:
        details = [str(status.error)] if status.error else []
        if status.skipped:
            numbers = ", ".join(str(each.number) for each in status.skipped)
            details.append(f"skipped waypoint {numbers}")
        if self._is_compiling:
            details.append(COMPILING)
        return details

    def _publish_status(self, status: Status) -> None:
        message = self._message(
            status.state,
            "; ".join(self._details_of(status)),
            is_error=status.state in IN_TROUBLE,
            goal_stamp=status.goal.stamp if status.goal else "",
            error=status.error_name,
            distance_remaining=f"{status.distance_remaining:.3f}",
            goal_offset=f"{status.goal_offset:.3f}",
            waypoints_remaining=str(len(status.stops[:-1])),
            waypoints_skipped=",".join(str(each.number) for each in status.skipped),
        )
        self._statuses.publish(message)

    def _publish_diagnostics(self) -> None:
        status = self._message(
            self.shown.state,
            "; ".join(self.details),
            is_error=self.is_error,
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


def _as_flags(trip: Trip | None) -> str:
    """For `astar-planner plan`, so that a failure can be tried offline."""
    if trip is None:
        return ""
    *via, goal = trip.stops
    flags = [("start", trip.start), *(("via", stop[:2]) for stop in via), ("goal", goal)]
    words = (f"--{name} " + " ".join(f"{value:.3f}" for value in stop) for name, stop in flags)
    return f" [{' '.join(words)}]"


def _wording(line: str) -> str:
    """The same for one fault, whatever the stamps in it."""
    return "".join(filter(str.isalpha, line))
