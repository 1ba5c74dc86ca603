"""When long work must stop."""

import math
import time
from collections.abc import Callable, Iterator

from astar_planner.errors import PlanningCancelledError, PlanningTimeoutError
from astar_planner.kernels.compiler import seconds_compiling

Cancelled = Callable[[], bool]
ITEMS_PER_SLICE = 2**20  # a few milliseconds of array work; fewer would cost more in calls


class Deadline:
    """Its clock stops for compiles, so that the very first plan does not time out."""

    def __init__(self, seconds: float = math.inf, cancelled: Cancelled | None = None) -> None:
        self._seconds = seconds
        self._cancelled = cancelled
        self.expansions = 0  # by the searches that it has limited
        self._end = time.monotonic() + seconds
        self._compiled = seconds_compiling()

    def check(self) -> None:
        if self._cancelled is not None and self._cancelled():
            raise PlanningCancelledError("planning was cancelled")
        overdue = time.monotonic() - self._end
        if overdue > 0 and overdue > seconds_compiling() - self._compiled:
            raise PlanningTimeoutError(
                f"no result within {self._seconds:g} s: raise max_planning_time"
            )

    def slices(self, length: int) -> Iterator[slice]:
        """Cuts up work on a long array, and checks before each part."""
        for first in range(0, length, ITEMS_PER_SLICE):
            self.check()
            yield slice(first, first + ITEMS_PER_SLICE)
