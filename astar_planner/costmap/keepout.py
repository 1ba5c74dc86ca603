"""A keepout mask, laid over a map with another resolution and origin."""

import math

import numpy as np

from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.grid import GridMap

CELLS_PER_STRIP = 1_000_000
GRAZE = 1e-4  # mask cells; squares that only share an edge do not overlap


def zone_cells(mask: GridMap, threshold: int, grid: GridMap) -> Array:
    """Which cells of `grid` overlap a mask cell from `threshold` up, however small that is."""
    in_zone = mask.occupancy >= threshold
    if mask.same_geometry(grid):
        return in_zone
    # A summed-area table counts the zone cells in the box around each map cell.
    sums = np.zeros(np.add(mask.shape, 1), np.int32)
    in_zone.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, out=sums[1:, 1:])
    turn = grid.origin[2] - mask.origin[2]
    half_box = (abs(math.cos(turn)) + abs(math.sin(turn))) * grid.resolution / mask.resolution / 2

    def span(centres: Array, size: int) -> tuple[Array, Array]:
        low, high = np.floor(centres - half_box + GRAZE), np.ceil(centres + half_box - GRAZE)
        return low.clip(0, size).astype(np.intp), high.clip(0, size).astype(np.intp)

    rows, cols = grid.shape
    zones = np.empty(grid.shape, bool)
    rows_per_strip = max(CELLS_PER_STRIP // cols, 1)
    for top in range(0, rows, rows_per_strip):
        strip = zones[top : top + rows_per_strip]
        y, x = np.ogrid[top : top + len(strip), :cols]
        x, y = mask.to_grid(*grid.to_world(x + 0.5, y + 0.5))
        (left, right), (low, high) = span(x, mask.shape[1]), span(y, mask.shape[0])
        strip[:] = sums[high, right] + sums[low, left] > sums[high, left] + sums[low, right]
    return zones
