"""Notices a clock that stands still."""

import math


class ClockWatch:
    """By a stopped clock no pose ever grows old, so a second, steady clock must judge it."""

    def __init__(self) -> None:
        self._time = math.nan
        self._changed_at = 0.0

    def stopped_for(self, time: float, steady_time: float) -> float:
        """For how much steady time the watched clock has shown `time`."""
        if time != self._time:
            self._time, self._changed_at = time, steady_time
        return steady_time - self._changed_at
