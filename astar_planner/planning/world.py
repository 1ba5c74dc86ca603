"""Everything that a plan depends on, kept consistent while maps and settings change."""

from dataclasses import replace

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import COST_SETTINGS
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.model.arrays import (
    Array,
    WorldPoints,
)
from astar_planner.model.grid import Cell, GridMap
from astar_planner.model.window import Window
from astar_planner.search.grid import GridSearch
from astar_planner.search.landmarks import Landmarks, spare_memory
from astar_planner.search.memory import HUGE_PAGE_WASTE
from astar_planner.settings import Settings

TABLE_SETTINGS = ("connectivity", "max_table_memory")


class World:
    """Not thread-safe: `Planner` holds the lock."""

    def __init__(
        self, grid: GridMap, settings: Settings, keepout: GridMap | None, obstacles: WorldPoints
    ) -> None:
        self.settings = settings
        self.layers = Layers(grid, keepout, settings.occupied_threshold, obstacles)
        self.costmap = Costmap(self.layers.combined, grid.resolution, settings)
        self.search = GridSearch(self.costmap, settings)
        self.landmarks: Landmarks | None = None
        #: What failures have worked out about the current cells, by the flags that they forbade.
        self.relaxed_regions: dict[int, ConnectedComponents] = {}

    @property
    def grid(self) -> GridMap:
        return self.layers.grid

    def is_wall(self, cell: Cell) -> bool:
        """Whether the map or a scan, as opposed to a keepout zone, occupies the cell."""
        row, col = cell
        return (
            self.layers.walls(Window(row, row + 1, col, col + 1)).item()
            >= self.costmap.model.threshold
        )

    def with_settings(self, settings: Settings) -> "World":
        """This world, adjusted, or a new one if the costs change."""
        kept = {name: getattr(self.settings, name) for name in COST_SETTINGS + TABLE_SETTINGS}
        if replace(settings, **kept) != settings:
            return World(self.grid, settings, self.layers.keepout, self.layers.obstacles)
        self.settings = settings
        self.use_landmarks(self.landmarks)
        return self

    def use_landmarks(self, landmarks: Landmarks | None) -> None:
        self.landmarks = landmarks
        self.search.configure(self.settings, landmarks.table if landmarks else None)

    def finish_preparing(self, landmarks: Landmarks, table: Array) -> None:
        if spare_memory(self.costmap, self.settings, table.shape[1]) >= HUGE_PAGE_WASTE:
            self.search.move_to_huge_pages()
        landmarks.table = table
        self.use_landmarks(landmarks)
        self.search.measure_jumps()

    def absorb(self, changed: Array) -> bool:
        """Catch up with cells that the layers changed. Returns whether there were any."""
        for window in self.costmap.refresh(changed):
            self.search.forget_jumps(window)
            self.relaxed_regions.clear()
            if self.landmarks and not self.landmarks.hold_for(self.costmap, window):
                self.use_landmarks(None)
        return len(changed) > 0
