"""Clears of Nav2's costmap, from the moment that one is asked for until a costmap reflects it.

Nav2 updates its costmap and then publishes it, in one loop. An entire clear sets every cell to one
value, and the next update draws everything again. Updates, entire clears and publications exclude
each other, but a clear can come between an update and its publication, and Nav2 skips updates while
it has no robot pose. So a costmap that is stamped after a clear reflects it if:

- the clear was entire, and the cells differ, since only an update can make them; or
- it is the second to follow an update, since the first one's update may have begun too early.
"""

import math
from dataclasses import dataclass


@dataclass(eq=False)
class Clear:
    asked_at: float
    is_entire: bool
    done_by: float = math.inf  # on the clock of the costmaps' stamps
    updates: int = 0  # published since then


class Clears:
    def __init__(self) -> None:
        self._pending: list[Clear] = []
        self._has_updated = False
        self._was_blank = False

    @property
    def pending_since(self) -> float:
        """When the oldest clear that no costmap reflects yet was asked for; inf if none."""
        return self._pending[0].asked_at if self._pending else math.inf

    def begin(self, now: float, is_entire: bool) -> Clear:
        """Call it before Nav2 is asked, and set the result's `done_by` once Nav2 has answered."""
        clear = Clear(now, is_entire)
        self._pending.append(clear)
        return clear

    def note_update(self) -> None:
        self._has_updated = True

    def admit(self, is_blank: bool, stamp: float, now: float) -> bool:
        """Take note of a costmap, and say whether it may be used. A blank one has one value."""
        if is_blank and not self._was_blank and not _any_entire(self._pending):
            # Nav2 may have been cleared without our knowing, or the floor may really be empty.
            self.begin(now, is_entire=True).done_by = -math.inf
        unreflected = [each for each in self._pending if self._outlasts(each, is_blank, stamp)]
        self._was_blank = is_blank
        self._has_updated = False
        if is_blank and _any_entire(unreflected):
            return False
        self._pending = unreflected
        return True

    def stop_waiting_for_answers(self, asked_before: float) -> None:
        """An answer can be lost, and a simulation's clock can be rewound."""
        for clear in self._pending:
            if clear.asked_at < asked_before:
                clear.done_by = -math.inf

    def _outlasts(self, clear: Clear, is_blank: bool, stamp: float) -> bool:
        if stamp <= clear.done_by:
            return True
        if self._has_updated:
            clear.updates += 1
        is_redrawn = clear.is_entire and not is_blank
        return not (is_redrawn or clear.updates >= 2)


def _any_entire(clears: list[Clear]) -> bool:
    return any(clear.is_entire for clear in clears)
