"""The map, keepout zones and live obstacles, combined into one occupancy array."""

import numpy as np

from astar_planner.costmap.keepout import zone_cells
from astar_planner.model.arrays import (
    Array,
    WorldPoints,
)
from astar_planner.model.grid import OCCUPIED, GridMap
from astar_planner.model.window import Window

NO_POINTS = np.empty((0, 2))


class Layers:
    """For one map geometry. Each change returns the flat indices of the cells that it altered."""

    def __init__(
        self, grid: GridMap, keepout: GridMap | None, zone_threshold: int, obstacles: WorldPoints
    ) -> None:
        self.grid, self.keepout, self.obstacles = grid, keepout, obstacles
        self.zones = None if keepout is None else zone_cells(keepout, zone_threshold, grid)
        self.static = self._with_zones(grid)
        self.marks = self._cells_of(obstacles)
        self.combined = self.static.copy()
        self.combined.flat[self.marks] = OCCUPIED

    def set_map(self, grid: GridMap) -> Array:
        static = self._with_zones(grid)
        changed = np.flatnonzero(static != self.static)
        self.grid, self.static = grid, static
        self._recombine(changed)
        return changed

    def set_obstacles(self, obstacles: WorldPoints) -> Array:
        marks = self._cells_of(obstacles)
        changed = np.setxor1d(marks, self.marks, assume_unique=True)
        self.obstacles, self.marks = obstacles, marks
        self._recombine(changed)
        return changed

    def walls(self, window: Window) -> Array:
        """A window of the occupancy without the keepout zones: what the robot could hit."""
        walls = self.grid.occupancy[window.cells].copy()
        rows, cols = np.divmod(self.marks, self.grid.shape[1])
        rows, cols = rows - window.top, cols - window.left
        inside = (rows >= 0) & (rows < walls.shape[0]) & (cols >= 0) & (cols < walls.shape[1])
        walls[rows[inside], cols[inside]] = OCCUPIED
        return walls

    def _recombine(self, changed: Array) -> None:
        combined = self.combined.ravel()
        combined[changed] = self.static.ravel()[changed]
        combined[self.marks] = OCCUPIED

    def _with_zones(self, grid: GridMap) -> Array:
        if self.zones is None:
            return grid.occupancy
        return np.where(self.zones, np.int8(OCCUPIED), grid.occupancy)

    def _cells_of(self, points: Array) -> Array:
        indices = self.grid.flat_indices(points)
        return np.unique(indices[indices >= 0])
