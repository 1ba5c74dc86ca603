"""When to build the speed-up tables in the background."""

QUIET_SECONDS = 2.0
REST_PER_BUILD_SECOND = 10.0


class TableSchedule:
    """The first build starts at once. Later ones wait for the map to hold still.

    The wait grows with the last attempt's duration, so building never takes a tenth of a core.
    """

    def __init__(self) -> None:
        self._quiet_since, self._wait = 0.0, 0.0

    def note_change(self, now: float) -> None:
        self._quiet_since = now

    def note_attempt(self, began: float, now: float) -> None:
        self._quiet_since = now
        self._wait = max(QUIET_SECONDS, REST_PER_BUILD_SECOND * (now - began))

    def is_due(self, now: float) -> bool:
        return now - self._quiet_since >= self._wait
