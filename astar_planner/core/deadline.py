"""When long work must stop."""

import math
import time
from collections.abc import Callable

from astar_planner.errors import PlanningCancelledError, PlanningTimeoutError
from astar_planner.kernels.compiler import seconds_compiling

Cancelled = Callable[[], bool]


def _working_time() -> float:
    """A clock that stops for compiles, so that the very first plan does not time out."""
    return time.monotonic() - seconds_compiling()


class Deadline:
    def __init__(self, seconds: float = math.inf, cancelled: Cancelled | None = None) -> None:
        self._seconds, self._cancelled = seconds, cancelled
        self._end = _working_time() + seconds

    def check(self) -> None:
        if self._cancelled is not None and self._cancelled():
            raise PlanningCancelledError("planning was cancelled")
        if _working_time() > self._end:
            raise PlanningTimeoutError(
                f"no result within {self._seconds:g} s: raise max_planning_time"
            )
