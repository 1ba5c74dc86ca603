"""Everything that says what is in a cell: the map, a mask, live obstacles and traffic rules."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from astar_planner.costmap.changes import windows_around
from astar_planner.costmap.cost_model import legend_of
from astar_planner.costmap.traffic import (
    LaneGraph,
    add_lane_directions,
    add_zone_costs,
    add_zone_directions,
)
from astar_planner.kernels.costmap.layers import Legend, Placement, classify, overlay_keepout
from astar_planner.model.arrays import Array, Codes, WorldPoints, WrongWays
from astar_planner.model.grid import GridMap
from astar_planner.model.window import Window
from astar_planner.model.zones import Zones
from astar_planner.settings import Settings

NO_POINTS = np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Layers:
    """A snapshot that costs nothing to make, and that any thread may read."""

    grid: GridMap
    settings: Settings
    keepout: GridMap | None = None
    obstacles: WorldPoints = field(default_factory=lambda: NO_POINTS)
    zones: Zones | None = None
    route_graph: LaneGraph | None = None

    @cached_property
    def marks(self) -> Array:
        """The sorted flat indices of the cells that hold a live obstacle."""
        if not len(self.obstacles):
            return np.empty(0, np.int64)
        indices = self.grid.flat_indices(self.obstacles)
        return np.unique(indices[indices >= 0])

    def codes(self, window: Window | None = None) -> Codes:
        """Of a window, or the whole map, and one cell all round it. The work follows its size."""
        top, bottom, left, right = window = window or Window.whole(self.grid.shape)
        codes = np.empty((bottom - top + 2, right - left + 2), np.uint8)
        classify(self.grid.occupancy, self._legend, self.marks, top - 1, left - 1, codes)
        if mask := self.keepout:
            covered = self._keepout_window.overlap(window.grown(1, self.grid.shape))
            threshold = self.settings.keepout_threshold
            placement = _placement(self.grid, mask)
            overlay_keepout(mask.occupancy, threshold, placement, covered, top - 1, left - 1, codes)
        if self.zones:
            add_zone_costs(self.zones, self.settings.keepout_threshold, self.grid, window, codes)
        return codes

    @property
    def has_one_way_rules(self) -> bool:
        return bool(self.zones and self.zones.has_directions) or self._has_one_way_lanes

    def wrong_ways(self, window: Window | None = None) -> WrongWays:
        """For the same cells as `codes`."""
        top, bottom, left, right = window = window or Window.whole(self.grid.shape)
        wrong_ways = np.zeros((bottom - top + 2, right - left + 2), np.uint32)
        if self.route_graph and self._has_one_way_lanes:
            reach = self.settings.lane_width / 2 + self.settings.disc_radius
            add_lane_directions(self.route_graph, reach, self.grid, window, wrong_ways)
        if self.zones:
            add_zone_directions(self.zones, self.grid, window, wrong_ways)
        return wrong_ways

    def overlay_changes_since(self, old: "Layers", reach: int) -> list[Window]:
        """Windows round every change to what lies over the map, which has the same geometry."""
        windows = []
        if self.obstacles is not old.obstacles:
            changed = np.setxor1d(self.marks, old.marks, assume_unique=True)
            windows += windows_around(
                *np.divmod(changed, self.grid.shape[1]), reach, self.grid.shape
            )
        if self.keepout is not old.keepout:
            windows += {each._keepout_window for each in (self, old) if each.keepout}
        if self.zones is not old.zones:
            windows.append(Window.whole(self.grid.shape))
        return [window for window in windows if window.area]

    @cached_property
    def _legend(self) -> Legend:
        return legend_of(self.settings)

    @cached_property
    def _has_one_way_lanes(self) -> bool:
        graph = self.route_graph
        return graph is not None and graph.points is not None and bool(graph.is_one_way.any())

    @cached_property
    def _keepout_window(self) -> Window:
        assert self.keepout is not None
        corners = self.grid.grid_points(self.keepout.corners())
        return Window.around(corners, 1, self.grid.shape)


def _placement(grid: GridMap, mask: GridMap) -> Placement:
    turn = grid.origin[2] - mask.origin[2]
    scale = grid.resolution / mask.resolution
    x, y = mask.to_grid(*grid.centre_of((0, 0)))
    return Placement(x, y, scale * math.cos(turn), scale * math.sin(turn))
