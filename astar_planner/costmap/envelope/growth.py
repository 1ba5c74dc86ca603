"""Whether a map is growing, as under SLAM or in a rolling window, and where it may grow next."""

from typing import NamedTuple

import numpy as np

from astar_planner.costmap.envelope.passers_by import FARTHEST_CELLS, squared_distances
from astar_planner.model.arrays import Array
from astar_planner.model.grid import FREE, GridMap
from astar_planner.model.window import Window

LEAST_GROWTH = 0.01  # of the known cells
WALLS_SAMPLED, WALLS_IN_COMMON = 2000, 0.6
BLOCK = 0.5  # metres
FIRST_MARGIN = 2.0  # metres round what was lately seen; it triples with each wrong guess


class Growth(NamedTuple):
    is_unsettled: Array  # [row, col]: what the map says there may well change
    walls_may_shift: bool  # by a cell, anywhere


def known_cells(grid: GridMap) -> int:
    return int(np.count_nonzero(grid.occupancy >= FREE))


def has_grown(grid: GridMap, first: GridMap) -> bool:
    has_seen_more = known_cells(grid) > (1 + LEAST_GROWTH) * known_cells(first)
    return has_seen_more or not grid.same_geometry(first)


def continues(grid: GridMap, earlier: GridMap, least_wall: int) -> bool:
    """Whether most walls of an earlier map are still there, give or take a cell."""
    if (grid.resolution, grid.origin[2]) != (earlier.resolution, earlier.origin[2]):
        return False
    walls = np.flatnonzero(earlier.occupancy >= least_wall)
    rows, cols = np.divmod(walls[:: len(walls) // WALLS_SAMPLED + 1], earlier.shape[1])
    shifts = np.array([-0.5, 0.5, 1.5])
    x, y = np.broadcast_arrays(cols + shifts[:, None, None], rows + shifts[:, None])
    places = grid.flat_indices(np.column_stack(earlier.to_world(x.ravel(), y.ravel())))
    is_kept = (grid.occupancy.take(places) >= least_wall) & (places >= 0)
    on_both = np.count_nonzero(places.reshape(9, len(rows))[4] >= 0)
    return is_kept.reshape(9, len(rows)).any(axis=0).sum() >= WALLS_IN_COMMON * on_both


def growth_since(grid: GridMap, earlier: GridMap, wrong_guesses: int) -> Growth:
    """Unsettled is all that is near the newly seen cells, or nearer to them than to older ones."""
    x, y = grid.to_grid(*earlier.origin[:2])
    row, col, (rows, cols) = round(y), round(x), grid.shape
    shared = Window.whole(earlier.shape).moved(row, col).overlap(Window.whole(grid.shape))
    was_known = np.zeros(grid.shape, bool)
    if shared.area:
        was_known[shared.cells] = earlier.occupancy[shared.moved(-row, -col).cells] >= FREE
    has_shifted = max(abs(x - col), abs(y - row)) > 1e-3
    was_near = squared_distances(was_known, 1) <= 2 * has_shifted

    side = max(round(BLOCK / grid.resolution), 1)
    new = _any_in_blocks((grid.occupancy >= FREE) & ~was_near, side)
    old = _any_in_blocks(was_known, side) & ~new
    to_new, to_old = (squared_distances(blocks, FARTHEST_CELLS) for blocks in (new, old))
    margin = FIRST_MARGIN * 3 ** min(wrong_guesses, 9) / (side * grid.resolution)
    blocks = (to_new <= to_old) | (to_new <= 4 * margin**2)
    is_unsettled = blocks.repeat(side, axis=0).repeat(side, axis=1)[:rows, :cols]
    return Growth(is_unsettled, has_shifted or wrong_guesses > 0)


def _any_in_blocks(cells: Array, side: int) -> Array:
    for axis in (0, 1):
        cells = np.logical_or.reduceat(cells, np.arange(0, cells.shape[axis], side), axis)
    return cells
