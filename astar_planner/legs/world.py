"""Everything that a plan depends on, kept consistent while maps and settings change."""

from dataclasses import replace

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.cost_model import COST_SETTINGS
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.costmap.traffic import NO_STEP_RULES, step_rules
from astar_planner.kernels.collision.line_of_sight import NO_RULES
from astar_planner.model.window import Window
from astar_planner.search.grid import GridSearch
from astar_planner.search.poses.search import PoseSearch
from astar_planner.settings import Settings

TABLE_SETTINGS = ("connectivity", "max_table_memory")


class World:
    """Not thread-safe: `Planner` holds the lock."""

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

    def absorb(self, layers: Layers) -> list[Window]:
        """For the same geometry and cost model: redo only what differs, and return that."""
        old = self.layers
        self.layers = layers
        self.grid = layers.grid
        self.settings = layers.settings
        windows = self.costmap.refresh(layers, layers.changes_since(old, self.costmap.model.reach))
        self.search.refresh(windows)
        if windows and (layers.grid is not old.grid or layers.keepout is not old.keepout):
            self.relaxed_regions.clear()
        if windows and self._pose_search:
            self._pose_search.forget()
        if layers.settings is not old.settings and layers.settings != old.settings:
            self._pose_search = None
            self.search.configure(self.settings)
        has_same_rules = layers.zones is old.zones and layers.route_graph is old.route_graph
        if not has_same_rules or layers.settings.lane_width != old.settings.lane_width:
            self._lay_rules()
        return windows

    def _lay_rules(self) -> None:
        self._pose_search = None
        if self.layers.has_one_way_rules:
            wrong_ways = self.layers.wrong_ways()
            self.wrong_ways = wrong_ways.ravel()
            self.search.obey(step_rules(wrong_ways))
        elif len(self.wrong_ways):
            self.wrong_ways = NO_RULES
            self.search.obey(NO_STEP_RULES)
