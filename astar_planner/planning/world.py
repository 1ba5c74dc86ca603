"""Everything that a plan depends on, kept consistent while maps and settings change."""

from dataclasses import replace

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import COST_SETTINGS
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.model.arrays import Array
from astar_planner.search.grid import GridSearch
from astar_planner.search.landmarks import Landmarks, spare_memory
from astar_planner.search.memory import HUGE_PAGE_WASTE

TABLE_SETTINGS = ("connectivity", "max_table_memory")


class World:
    """Not thread-safe: `Planner` holds the lock."""

    def __init__(self, layers: Layers) -> None:
        self.layers, self.grid, self.settings = layers, layers.grid, layers.settings
        self.costmap = Costmap(layers.codes(), self.grid.resolution, self.settings)
        self.search = GridSearch(self.costmap, self.settings)
        self.landmarks: Landmarks | None = None
        #: What failures have worked out about the map without live obstacles, by the rules lifted.
        self.relaxed_regions: dict[object, ConnectedComponents] = {}

    def can_absorb(self, layers: Layers) -> bool:
        """Whether the geometry and the cost model stay as they are."""
        if layers.settings is not self.settings:
            kept = {name: getattr(self.settings, name) for name in COST_SETTINGS + TABLE_SETTINGS}
            if replace(layers.settings, **kept) != layers.settings:
                return False
        return layers.grid.same_geometry(self.grid)

    def absorb(self, layers: Layers) -> bool:
        """Redo only what differs. Returns whether anything did."""
        old, self.layers, self.grid, self.settings = (
            self.layers,
            layers,
            layers.grid,
            layers.settings,
        )
        suspects = layers.changes_since(old, self.costmap.model.reach)
        windows = self.costmap.refresh(layers, suspects)
        for window in windows:
            self.search.forget_jumps(window)
            if self.landmarks and not self.landmarks.hold_for(self.costmap, window):
                self.use_landmarks(None)
        if windows and (layers.grid is not old.grid or layers.keepout is not old.keepout):
            self.relaxed_regions.clear()
        if (
            has_new_settings := layers.settings is not old.settings
            and layers.settings != old.settings
        ):
            self.use_landmarks(self.landmarks)
        return bool(windows) or has_new_settings

    def use_landmarks(self, landmarks: Landmarks | None) -> None:
        self.landmarks = landmarks
        self.search.configure(self.settings, landmarks.table if landmarks else None)

    def finish_preparing(self, landmarks: Landmarks, table: Array) -> None:
        if spare_memory(self.costmap, self.settings, table.shape[1]) >= HUGE_PAGE_WASTE:
            self.search.move_to_huge_pages()
        landmarks.table = table
        self.use_landmarks(landmarks)
        self.search.measure_jumps()
