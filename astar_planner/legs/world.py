"""Everything that a plan depends on, kept consistent while maps and settings change."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from astar_planner.costmap.changes import windows_where_different
from astar_planner.costmap.collision import body_of
from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import COST_SETTINGS
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.costmap.traffic import NO_STEP_RULES, step_rules
from astar_planner.kernels.collision.line_of_sight import NO_RULES
from astar_planner.model.arrays import GridPoses
from astar_planner.model.path import Purpose
from astar_planner.model.window import Window
from astar_planner.search.grid import GridSearch
from astar_planner.search.poses.search import PoseSearch
from astar_planner.settings import Settings

TABLE_SETTINGS = ("connectivity", "max_table_memory")


class LastSearch(NamedTuple):
    """For a route, which need not be made again while nothing changes that could better it."""

    purpose: Purpose
    layers: Layers
    saving: float = 0.0  # of the way that it found, over the route that was kept


class World:
    """The costmap lags behind a new map until `catch_up`. `Planner` holds the lock."""

    def __init__(self, layers: Layers) -> None:
        self.layers = layers
        self.grid = layers.grid
        self.settings = layers.settings
        self.costmap = Costmap(layers.codes(), self.grid.resolution, self.settings)
        self.search = GridSearch(self.costmap, self.settings)
        #: What failures have worked out about the map without live obstacles, by the rules lifted.
        self.relaxed_regions: dict[object, ConnectedComponents] = {}
        #: By node: the headings that one-way zones and lanes forbid. Empty if there are none.
        self.wrong_ways = NO_RULES
        self._pose_search: PoseSearch | None = None
        self._inflated = self.grid.occupancy  # the values that the costmap shows
        self._is_behind = False
        body = body_of(self.settings, self.grid.resolution)
        #: In cells: nothing further from a path bears on its cost.
        self.range = body.reach + body.margin + self.costmap.model.reach + 2
        self.check_tables: Callable[[], None] = lambda: None  # before any use of the landmarks
        self.last_search: LastSearch | None = None
        self._lay_rules()

    @property
    def pose_search(self) -> PoseSearch:
        """Made when it is first needed."""
        if self._pose_search is None:
            self._pose_search = PoseSearch(self.costmap, self.settings, self.wrong_ways)
        return self._pose_search

    def has_model_of(self, settings: Settings) -> bool:
        """Whether those settings would leave the costs and the tables as they are."""
        if settings is self.settings:
            return True
        kept = {name: getattr(self.settings, name) for name in COST_SETTINGS + TABLE_SETTINGS}
        return replace(settings, **kept) == settings

    def absorb(self, layers: Layers) -> None:
        """For the same geometry and cost model. Changes to the map itself wait for `catch_up`."""
        old = self.layers
        self.layers = layers
        self.grid = layers.grid
        self.settings = layers.settings
        if layers.grid is not old.grid:
            self._is_behind = True
        is_changed = self._redo(layers.overlay_changes_since(old, self.costmap.model.reach))
        if is_changed and (self._is_behind or layers.keepout is not old.keepout):
            self.relaxed_regions.clear()
        if layers.settings is not old.settings and layers.settings != old.settings:
            self._pose_search = None
            self.search.configure(self.settings)
        has_same_rules = layers.zones is old.zones and layers.route_graph is old.route_graph
        if not has_same_rules or layers.settings.lane_width != old.settings.lane_width:
            self._lay_rules()

    def catch_up(self, near: GridPoses | None = None) -> None:
        """Bring the costmap in step with the map: all of it, or what a body meets on some poses."""
        if not self._is_behind:
            return
        reach = self.costmap.model.reach
        occupancy = self.grid.occupancy
        if self._redo(windows_where_different(self._inflated, occupancy, reach, near, self.range)):
            self.relaxed_regions.clear()
        if near is None:
            self._is_behind = False
            self.check_tables()

    def _redo(self, suspects: list[Window]) -> bool:
        """Returns whether any cell had changed."""
        if not suspects:
            return False
        if not self._inflated.flags.writeable:
            self._inflated = self._inflated.copy()
        windows = self.costmap.refresh(self.layers, suspects)
        self.search.refresh(windows)
        for suspect in suspects:
            self._inflated[suspect.cells] = self.grid.occupancy[suspect.cells]
        if windows and self._pose_search:
            self._pose_search.forget()
        return bool(windows)

    def _lay_rules(self) -> None:
        self._pose_search = None
        if self.layers.has_one_way_rules:
            wrong_ways = self.layers.wrong_ways()
            self.wrong_ways = wrong_ways.ravel()
            self.search.obey(step_rules(wrong_ways))
        elif len(self.wrong_ways):
            self.wrong_ways = NO_RULES
            self.search.obey(NO_STEP_RULES)
