"""An inflated map: the code, weight and flags of every cell, and which cells are connected."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from astar_planner.costmap.collision import disc_of
from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import cost_model
from astar_planner.costmap.layers import Layers
from astar_planner.kernels import cells
from astar_planner.kernels.collision.line_of_sight import DiscChecker
from astar_planner.kernels.costmap.changes import copy_changes
from astar_planner.kernels.costmap.inflation import inflate
from astar_planner.model.arrays import Codes, Costs
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window
from astar_planner.settings import Settings

ROWS_PER_STRIP = 128  # more overlap their neighbours less, but leave the cache


class Costmap:
    """All its arrays have the border that `codes` has. `check` may raise to stop the building."""

    def __init__(
        self,
        codes: Codes,
        resolution: float,
        settings: Settings,
        check: Callable[[], None] = lambda: None,
        keeps_distances: bool = False,
    ) -> None:
        self.codes = codes
        self.resolution = resolution
        self.model = cost_model(settings, resolution)
        if keeps_distances:  # as it always does for a shaped robot
            self.model = self.model._replace(keeps_distances=True)
        self.shape: Cell = len(codes) - 2, codes.shape[1] - 2
        self.revision = 0
        self.stride = codes.shape[1]
        self.weights = np.empty(codes.shape, np.int16)
        self.flags = np.empty(codes.shape, np.uint8)
        #: Squared, in half cells, from each centre to the nearest inflated square; may be empty.
        self.distances = np.zeros(codes.shape if self.model.keeps_distances else (0, 0), np.int32)
        self.weights[[0, -1]] = self.weights[:, [0, -1]] = cells.IMPASSABLE
        self.flags[[0, -1]] = self.flags[:, [0, -1]] = cells.FORBIDDEN
        self._inflate(Window.whole(self.shape), check)
        self._regions = ConnectedComponents(self.flags, cells.BLOCKED)

        #: The rules for a line that stays on unblocked cells.
        self.checker = DiscChecker(
            self.weights.ravel(),
            self.flags.ravel(),
            codes,
            top_weight=round(cells.BASE_WEIGHT * (1 + settings.cost_travel_multiplier)),
            radius=disc_of(settings, resolution).margin,
            forbidden=cells.BLOCKED,
        )
        #: The same, but a clear line may clip a cell whose centre is in the margin.
        self.lenient_checker = self.checker._replace(forbidden=cells.FORBIDDEN)

    def refresh(self, layers: Layers, suspects: list[Window]) -> list[Window]:
        """Catch up with layers that differ only within the `suspects`. Returns what was redone."""
        windows = []
        reach = self.model.reach
        for suspect in suspects:
            new = layers.codes(suspect)
            *box, top, bottom = copy_changes(new, self.codes, suspect.top, suspect.left, reach)
            if box[0] < box[1]:
                windows.append(Window(*box).grown(0, self.shape))
            if top < bottom:
                self._regions.outdate(max(top, 0) + 1, bottom + 1)
        for window in windows:
            self._inflate(window)
        if windows:
            self.revision += 1
            self.__dict__.pop("cell_costs", None)
        return windows

    @property
    def regions(self) -> ConnectedComponents:
        if self._regions.is_stale:
            self._regions.refresh()
        return self._regions

    @cached_property
    def cell_costs(self) -> Costs:
        weights = self.weights[1:-1, 1:-1]
        costs = weights / cells.BASE_WEIGHT
        costs[weights == cells.IMPASSABLE] = np.inf
        costs.flags.writeable = False
        return costs

    def node(self, row: Any, col: Any) -> Any:
        """The index of a cell in the flattened, bordered arrays. For numbers or arrays."""
        return (row + 1) * self.stride + col + 1

    def holds(self, cell: Cell, kinds: int) -> bool:
        """Whether there is an obstacle of those kinds in the cell."""
        return bool(cells.is_obstacle(self.codes.item(cell[0] + 1, cell[1] + 1), kinds))

    def region_at(self, cell: Cell) -> int:
        return self.regions.of(self.node(*cell))

    def _inflate(self, window: Window, check: Callable[[], None] = lambda: None) -> None:
        top, bottom, left, right = window
        width = right - left + 2 * self.model.reach
        height = min(max(ROWS_PER_STRIP, 2 * self.model.reach), bottom - top)
        vertical = np.empty((height, width), np.int32)
        along_row = np.empty((2, width), np.int32)
        results = self.weights, self.flags, self.distances
        for row in range(top, bottom, height):
            check()
            strip = vertical[: bottom - row]
            inflate(self.codes, self.model, row + 1, left + 1, strip, along_row, *results)
