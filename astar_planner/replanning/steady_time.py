"""Time that only moves forwards, from a clock that may pause, jump or be rewound."""

LONGEST_TICK = 1.0


class SteadyTime:
    def __init__(self) -> None:
        self._now, self._last_reading = 0.0, 0.0

    def advance(self, clock_reading: float) -> float:
        """Call it often: a gap of over a second counts as a jump, and as only one second."""
        self._now += min(max(clock_reading - self._last_reading, 0.0), LONGEST_TICK)
        self._last_reading = clock_reading
        return self._now
