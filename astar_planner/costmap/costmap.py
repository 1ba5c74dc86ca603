"""An inflated map: the weight and flags of every cell, and which cells are connected."""

from functools import cached_property
from typing import Any

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import ROUNDING, cost_model
from astar_planner.kernels import cells
from astar_planner.kernels.inflation import inflate
from astar_planner.kernels.line_of_sight import DiscChecker
from astar_planner.model.arrays import (
    Array,
    Occupancy,
)
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window, windows_around
from astar_planner.settings import Settings

ROWS_PER_STRIP = 128
NOT_TOUCHING = 1e-5  # cells; the least clearance, even at radius 0


class Costmap:
    """Shares `occupancy` with its owner, who calls `refresh` after changing it."""

    def __init__(self, occupancy: Occupancy, resolution: float, settings: Settings) -> None:
        self.occupancy, self.resolution = occupancy, resolution
        self.model = cost_model(settings, resolution)
        self.shape: Cell = occupancy.shape
        self.stride = self.shape[1] + 2
        bordered = self.shape[0] + 2, self.stride
        self.weights = np.empty(bordered, np.int16)
        self.flags = np.empty(bordered, np.uint8)
        self.weights[[0, -1]] = self.weights[:, [0, -1]] = cells.IMPASSABLE
        self.flags[[0, -1]] = self.flags[:, [0, -1]] = cells.OCCUPIED
        self._inflate(Window.whole(self.shape))
        self.regions = ConnectedComponents(self.flags, cells.BLOCKED)

        #: The rules for a line that stays on unblocked cells.
        self.checker = DiscChecker(
            self.weights.ravel(),
            self.flags.ravel(),
            occupancy,
            self.model.threshold,
            top_weight=round(cells.BASE_WEIGHT * (1 + settings.cost_travel_multiplier)),
            radius=max(settings.robot_radius / resolution - 2 * ROUNDING, NOT_TOUCHING),
            forbidden=cells.BLOCKED,
        )
        #: The same, but a clear line may clip a cell whose centre is in the margin.
        self.lenient_checker = self.checker._replace(forbidden=cells.FORBIDDEN)

    def refresh(self, changed: Array) -> list[Window]:
        """Catch up with the `changed` flat indices of the occupancy. Returns what was redone."""
        windows = windows_around(changed, self.model.reach, self.shape)
        for window in windows:
            self._inflate(window)
        if windows:
            self.regions.refresh([(each.top + 1, each.bottom + 1) for each in windows])
            self.__dict__.pop("cell_costs", None)
        return windows

    @cached_property
    def cell_costs(self) -> Array:
        weights = self.weights[1:-1, 1:-1]
        costs = weights / cells.BASE_WEIGHT
        costs[weights == cells.IMPASSABLE] = np.inf
        costs.flags.writeable = False
        return costs

    def node(self, row: Any, col: Any) -> Any:
        """The index of a cell in the flattened, bordered arrays. For numbers or arrays."""
        return (row + 1) * self.stride + col + 1

    def flags_at(self, cell: Cell) -> int:
        return self.flags.item(cell[0] + 1, cell[1] + 1)

    def region_at(self, cell: Cell) -> int:
        return self.regions.of(self.node(*cell))

    def _inflate(self, window: Window) -> None:
        top, bottom, left, right = window
        width = right - left + 2 * self.model.reach
        height = min(max(ROWS_PER_STRIP, 2 * self.model.reach), bottom - top)
        vertical, along_row = np.empty((height, width), np.int32), np.empty((2, width), np.int32)
        for row in range(top, bottom, height):
            strip = vertical[: bottom - row]
            inflate(
                self.occupancy, self.model, row, left, strip, along_row, self.weights, self.flags
            )
