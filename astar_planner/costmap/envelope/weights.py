"""A lower envelope: weights that a changing map is unlikely to go below.

Landmark tables that are built on one give lower bounds for as long as the map stays above it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.envelope.growth import Growth
from astar_planner.costmap.envelope.passers_by import without_frontier, without_passers_by
from astar_planner.costmap.layers import NO_POINTS, Layers
from astar_planner.kernels.cells import BASE_WEIGHT, IMPASSABLE
from astar_planner.limits import MAX_SIDE_CELLS
from astar_planner.model.arrays import Weights
from astar_planner.model.grid import FREE, Cell, GridMap
from astar_planner.model.window import Window

RIM = 2  # cells of open floor round a map that grows
SLIVER = 0.1  # metres of a person at a wall that may be taken for part of it
WIDEST_SLIVER = 10  # cells
MOST_HISTORY = 0.25  # of the cells that cost extra; any more, and it was another map


class Envelope:
    """`weights` have a border. If it `is_open`, its rim of open floor stands for all beyond."""

    def __init__(self, weights: Weights, grid: GridMap, is_open: bool = False) -> None:
        self.weights, self.is_open = weights, is_open
        self._grid, self._rim = grid, RIM * is_open

    def offset_of(self, grid: GridMap) -> Cell | None:
        """Where a map's first cell lies, to the nearest cell. None if this cannot cover the map."""
        own = self._grid
        if grid.same_geometry(own):
            return self._rim, self._rim
        if not (
            self.is_open and (grid.resolution, grid.origin[2]) == (own.resolution, own.origin[2])
        ):
            return None
        row, col = own.cell_at(*grid.centre_of((0, 0)))
        return (row + RIM, col + RIM) if max(abs(row), abs(col)) < MAX_SIDE_CELLS else None

    def lower_to(
        self, weights: Weights, offset: Cell, windows: list[Window], must_tell: bool = False
    ) -> bool:
        """Make room for those windows of a map's bordered weights.

        Returns whether it may have had to. With `must_tell`, which takes longer, that is certain.
        """
        (rows, cols), was_above = self.weights.shape, False
        covered = Window.whole((rows - 2, cols - 2))
        for window in windows:
            shared = window.moved(*offset).overlap(covered)
            own = self.weights[shared.bordered_cells]
            other = weights[shared.moved(-offset[0], -offset[1]).bordered_cells]
            if not shared.area:
                continue
            if was_above or not must_tell or (other < own).any():
                np.minimum(own, other, out=own)
                was_above = True
        return was_above

    def recall(self, earlier: "Envelope") -> None:
        """Keep what an earlier envelope of the same map has learnt."""
        if earlier.is_open == self.is_open and earlier._grid.same_geometry(self._grid):
            lower = np.count_nonzero(earlier.weights < self.weights)
            if lower <= MOST_HISTORY * np.count_nonzero(self.weights > BASE_WEIGHT):
                np.minimum(self.weights, earlier.weights, out=self.weights)


def foreseen(layers: Layers, growth: Growth | None, check: Callable[[], None]) -> Envelope:
    """Leaves out live obstacles, the people in a costmap, and what a growing map has yet to see."""
    grid, settings = layers.grid, layers.settings
    occupancy, near_slivers = grid.occupancy, np.zeros(grid.shape, bool)
    if growth or settings.map_is_costmap:
        least_wall = obstacle_threshold(settings)
        occupancy, near_slivers = without_passers_by(occupancy, least_wall, grid.resolution, check)
    if settings.map_is_costmap:
        occupancy = without_frontier(occupancy, grid.resolution)
    elif growth:
        occupancy = np.where(growth.is_unsettled, occupancy, grid.occupancy)
        near_slivers &= growth.is_unsettled
    if growth:
        occupancy = np.where(growth.is_unsettled, occupancy.clip(FREE), occupancy)
    emptied = GridMap(occupancy, grid.resolution, grid.origin)
    codes = replace(layers, grid=emptied, obstacles=NO_POINTS).codes()
    if growth:
        codes[[0, -1]] = codes[:, [0, -1]] = FREE
    costmap = Costmap(codes, grid.resolution, settings, check)
    costmap.refresh(layers, [Window(0, 0, 0, 0)])  # so that no update has to compile or load this
    weights = costmap.weights
    inside = weights[1:-1, 1:-1]
    if near_slivers.any():
        cells = min(round(SLIVER / grid.resolution), WIDEST_SLIVER)
        np.copyto(inside, _eroded(inside, cells), where=near_slivers)
    if growth:
        inside = _eroded(inside, 1) if growth.walls_may_shift else inside
        rimmed = np.pad(inside, RIM, constant_values=BASE_WEIGHT)
        weights = np.pad(rimmed, 1, constant_values=IMPASSABLE)
    return Envelope(weights, grid, is_open=growth is not None)


def _eroded(weights: Weights, cells: int) -> Weights:
    """The least weight within that many cells along each axis."""
    eroded = weights.copy()
    for view in (eroded, eroded.T) * max(cells, 1):
        np.minimum(view[1:], view[:-1], out=view[1:])
        np.minimum(view[:-1], view[1:], out=view[:-1])
    return eroded
