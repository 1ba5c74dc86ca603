"""Rectangles of cells, for work that should touch only what changed."""

from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.grid import Cell

BAND_ROWS = 64
MOST_CELLS_TO_SORT = 20_000


class Window(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def whole(cls, shape: Cell) -> "Window":
        return cls(0, shape[0], 0, shape[1])

    @classmethod
    def around(cls, points: Array, margin: float, shape: Cell) -> "Window":
        """The cells within `margin` of the box around some points, in grid coordinates."""
        x, y = points[:, 0], points[:, 1]
        box = cls(int(y.min()), int(y.max()) + 1, int(x.min()), int(x.max()) + 1)
        return box.grown(int(margin) + 1, shape)

    def overlap(self, other: "Window") -> "Window":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Window(top, max(bottom, top), left, max(right, left))

    def grown(self, margin: int, shape: Cell) -> "Window":
        top = min(max(self.top - margin, 0), shape[0])
        left = min(max(self.left - margin, 0), shape[1])
        bottom, right = min(self.bottom + margin, shape[0]), min(self.right + margin, shape[1])
        return Window(top, max(bottom, top), left, max(right, left))

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def bordered_cells(self) -> tuple[slice, slice]:
        return slice(self.top + 1, self.bottom + 1), slice(self.left + 1, self.right + 1)


def windows_around(changed: Array, reach: int, shape: Cell) -> list[Window]:
    """Windows round the `changed` flat indices, few enough to be cheap when grown by `reach`."""
    if not len(changed):
        return []
    rows, cols = np.divmod(changed, shape[1])
    box = Window(int(rows.min()), int(rows.max()) + 1, int(cols.min()), int(cols.max()) + 1)
    if len(changed) > MOST_CELLS_TO_SORT or box.area <= (2 * BAND_ROWS) ** 2:
        return [box]
    # Cluster along the columns of each band of rows. Bands are laid end to end, well apart.
    place = rows // BAND_ROWS * (shape[1] + 2 * reach + 2) + cols
    order = np.argsort(place)
    rows, cols = rows[order], cols[order]
    firsts = np.flatnonzero(np.diff(place[order], prepend=-np.inf) > 2 * reach + 1)
    least, most = np.minimum.reduceat, np.maximum.reduceat
    boxes = least(rows, firsts), most(rows, firsts) + 1, least(cols, firsts), most(cols, firsts) + 1
    windows = [Window(*each) for each in np.column_stack(boxes).tolist()]
    apart = sum(each.grown(reach, shape).area for each in windows)
    return windows if apart < box.grown(reach, shape).area / 2 else [box]
