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
from functools import lru_cache

import numpy as np

from astar_planner.model.arrays import WorldPoints
from astar_planner.model.grid import OCCUPIED, GridMap

WALLS_SAMPLED = 1000  # more would catch a smaller loss, and slow every costmap
LEAST_WALLS_SHOWN = 0.9  # a mapper may have moved the rest since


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

    def admit(self, is_blank: bool, stamp: float, now: float, has_walls: bool = True) -> bool:
        """Take note of a costmap, and say whether it may be used. A blank one is all free, or all
        unknown.
        """
        is_suspect = not has_walls or (is_blank and not self._was_blank)
        if is_suspect and not _any_entire(self._pending):
            # Nav2 may have been cleared without our knowing, or the floor may really be empty.
            self.begin(now, is_entire=True).done_by = -math.inf
        if not has_walls:
            self._has_updated = False
            return False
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


def shows_walls(costmap: GridMap, static_map: GridMap, is_blank: bool) -> bool:
    """Whether it has the static map's walls. If what came was blank, not one may be missing."""
    walls = _walls_of(static_map)
    cells = costmap.flat_indices(walls if is_blank else walls[:: len(walls) // WALLS_SAMPLED + 1])
    shown = costmap.occupancy.ravel()[cells[cells >= 0]] == OCCUPIED
    return bool(shown.sum() >= len(shown) * (1 if is_blank else LEAST_WALLS_SHOWN))


@lru_cache(maxsize=1)
def _walls_of(grid: GridMap) -> WorldPoints:
    rows, cols = np.nonzero(grid.occupancy == OCCUPIED)
    return np.column_stack(grid.to_world(cols + 0.5, rows + 0.5))


def _any_entire(clears: list[Clear]) -> bool:
    return any(clear.is_entire for clear in clears)
