"""Rectangles of cells, for work that should touch only what changed."""

from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.model.grid import Cell

SMALL_AREA = 128**2  # cells; as much work as one more window
TILE = 8  # cells a side; a row of one is compared in one go
MOST_TILES_TO_SORT = 0.25  # of all; past that, redoing the whole map is quicker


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

    def moved(self, rows: int, cols: int) -> "Window":
        return Window(self.top + rows, self.bottom + rows, self.left + cols, self.right + cols)

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def bordered_cells(self) -> tuple[slice, slice]:
        return slice(self.top + 1, self.bottom + 1), slice(self.left + 1, self.right + 1)


def windows_where_different(old: Array, new: Array, reach: int) -> list[Window]:
    """As `windows_around`, for the cells in which two arrays differ."""
    rows, cols = old.shape
    differs = np.empty((rows + -rows % TILE, cols + -cols % TILE), bool)
    np.not_equal(old, new, out=differs[:rows, :cols])
    differs[rows:] = differs[:, cols:] = False
    words = differs.view(np.uint64).reshape(len(differs) // TILE, TILE, -1)
    tiles = np.bitwise_or.reduce(words, axis=1).astype(bool)
    if np.count_nonzero(tiles) > MOST_TILES_TO_SORT * tiles.size:
        return [Window.whole((rows, cols))]
    row, col = np.divmod(np.flatnonzero(tiles), tiles.shape[1])
    return windows_around(row * TILE, col * TILE, reach, (rows, cols), TILE)


def windows_around(
    rows: Array, cols: Array, reach: int, shape: Cell, side: int = 1
) -> list[Window]:
    """Windows round some cells, few enough to be cheap when grown by `reach`.

    The `rows` are in order. Each entry stands for a square of `side` cells.
    """
    if not len(rows):
        return []
    right = min(int(cols.max()) + side, shape[1])
    box = Window(rows.item(0), min(rows.item(-1) + side, shape[0]), int(cols.min()), right)
    if box.area <= SMALL_AREA:
        return [box]
    # Cut into bands where rows are far apart, and then each band where columns are.
    gap = 2 * reach + side + TILE
    opens_band = np.append(True, rows[1:] - rows[:-1] > gap)
    place = opens_band.cumsum() * (shape[1] + gap + 1) + cols
    order = np.argsort(place)
    rows, cols = rows[order], cols[order]
    firsts = np.flatnonzero(np.append(True, np.diff(place[order]) > gap))
    tops = np.minimum.reduceat(rows, firsts)
    bottoms = np.minimum(np.maximum.reduceat(rows, firsts) + side, shape[0])
    lefts = np.minimum.reduceat(cols, firsts)
    rights = np.minimum(np.maximum.reduceat(cols, firsts) + side, shape[1])
    areas = (bottoms - tops + 2 * reach) * (rights - lefts + 2 * reach)
    if (2 * areas + SMALL_AREA).sum() > box.grown(reach, shape).area:
        return [box]
    return [Window(*each) for each in np.column_stack([tops, bottoms, lefts, rights]).tolist()]
