"""Windows round changed cells, few enough to be cheap when each is grown by a `reach`."""

import numpy as np

from astar_planner.kernels.costmap.tiles import TILE, group_tiles, mark_differences, span_beside
from astar_planner.model.arrays import Array, GridPoses, Occupancy
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window

CELLS_PER_WINDOW = 100**2  # as much work as one more window


def windows_where_different(
    old: Occupancy, new: Occupancy, reach: int, line: GridPoses | None = None, margin: float = 0.0
) -> list[Window]:
    """Given a `line`, only the cells within `margin` of it are sure to be compared."""
    tiles = _no_tiles(old.shape)
    spans = np.empty((len(tiles), 2), np.int64)
    if line is None:
        spans[:] = 0, old.shape[1]
    else:
        spans[:] = old.shape[1], 0
        span_beside(line, margin, spans)
    mark_differences(old, new, spans, np.empty(tiles.shape[1], np.uint64), tiles)
    return _windows_of(tiles, reach, old.shape)


def windows_around(rows: Array, cols: Array, reach: int, shape: Cell) -> list[Window]:
    tiles = _no_tiles(shape)
    tiles[rows // TILE, cols // TILE] = True
    return _windows_of(tiles, reach, shape)


def _no_tiles(shape: Cell) -> Array:
    return np.zeros(((shape[0] - 1) // TILE + 1, (shape[1] - 1) // TILE + 1), bool)


def _windows_of(tiles: Array, reach: int, shape: Cell) -> list[Window]:
    """The whole map, if that is less work."""
    whole = Window.whole(shape)
    boxes = np.empty((whole.area // CELLS_PER_WINDOW + 2, 4), np.int64)
    count = group_tiles(tiles, tiles.ravel().nonzero()[0], 1 + reach // TILE, boxes)
    windows = []
    work = 0
    for top, bottom, left, right in (boxes[:count] * TILE).tolist():
        windows.append(Window(top, min(bottom, shape[0]), left, min(right, shape[1])))
        work += CELLS_PER_WINDOW + (bottom - top + reach) * (right - left + reach)
    return [whole] if count > 1 and work > whole.area else windows
