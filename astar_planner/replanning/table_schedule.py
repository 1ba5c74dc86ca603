"""When to build the landmark tables in the background."""

QUIET_SECONDS = 2.0
REST_PER_BUILD_SECOND = 10.0
REST_PER_BUILD_SECOND_WHILE_CHANGING = 20.0


class TableSchedule:
    """The first build starts at once, and each later one after a rest that grows with the last.

    So building takes under a tenth of the time, and under a twentieth while the map keeps changing.
    """

    def __init__(self) -> None:
        self._changed = self._finished = -float("inf")
        self._duration = 0.0

    def note_change(self, now: float) -> None:
        self._changed = now

    def note_attempt(self, began: float, now: float) -> None:
        self._finished, self._duration = now, now - began

    def is_due(self, now: float) -> bool:
        is_quiet = now - self._changed >= QUIET_SECONDS
        rest = REST_PER_BUILD_SECOND if is_quiet else REST_PER_BUILD_SECOND_WHILE_CHANGING
        return now - self._finished >= max(rest * self._duration, QUIET_SECONDS)
