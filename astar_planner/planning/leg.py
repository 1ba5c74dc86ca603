"""The points of one leg of a trip, from endpoint to endpoint. In grid coordinates."""

from collections.abc import Iterator

import numpy as np

from astar_planner.kernels.easing import ease_kinks
from astar_planner.kernels.line_of_sight import DiscChecker, polyline_cost
from astar_planner.model.arrays import (
    GridPoints,
)
from astar_planner.planning import smoothing
from astar_planner.planning.endpoints import Endpoint, centre, is_clear
from astar_planner.planning.lanes import Lanes
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import Observer

CORNER_RADIUS = 0.5  # metres, where there is room
EASING_REACH = 0.26  # metres
MOST_EXTRA_COST = 1.018


class LegMaker:
    def __init__(
        self, world: World, lanes: Lanes | None, deadline: Deadline, observer: Observer | None
    ) -> None:
        self._world, self._lanes, self._deadline, self._observer = world, lanes, deadline, observer
        self._is_any_angle = world.settings.is_any_angle

    def between(self, start: Endpoint, goal: Endpoint) -> GridPoints:
        costmap = self._world.costmap
        on_lanes = self._lanes and self._lanes.route(self._world, start, goal, self._deadline)
        lenient = on_lanes or start.clips_margin or goal.clips_margin
        checker = costmap.lenient_checker if lenient else costmap.checker
        if on_lanes:
            join, stations, leave = on_lanes
            ways = self._over_grid(checker, start, join), self._over_grid(checker, leave, goal)
            first, last = (self._shortcut(checker, way) for way in ways)
            plain = direct = smoothing.without_straight_points(
                np.concatenate([first, stations, last])
            )
        else:
            plain = self._over_grid(checker, start, goal)
            direct = self._shortcut(checker, plain)
        if self._is_any_angle:
            most_cost = MOST_EXTRA_COST * polyline_cost(checker, plain)
            # With few poses or steep costs, cutting corners can cost more than straightening saved.
            for points in self._curves(checker, direct):
                if polyline_cost(checker, points) <= most_cost:
                    return points
        return self.spaced(checker, direct, may_cut=False)

    def spaced(self, checker: DiscChecker, corners: GridPoints, may_cut: bool) -> GridPoints:
        self._deadline.check()
        spacing = self._world.settings.path_spacing / self._world.grid.resolution
        return smoothing.evenly_spaced(checker, corners, spacing, may_cut)

    def _curves(self, checker: DiscChecker, corners: GridPoints) -> Iterator[GridPoints]:
        """Evenly spaced curves round the corners, the smoothest first."""
        arcs = smoothing.rounded(checker, corners, CORNER_RADIUS / self._world.grid.resolution)
        points = self.spaced(checker, arcs, may_cut=True)
        eased, reach = points.copy(), int(EASING_REACH / self._world.settings.path_spacing)
        if reach and ease_kinks(checker, eased, reach):
            yield self.spaced(checker, smoothing.without_straight_points(eased), may_cut=True)
        yield points

    def _over_grid(self, checker: DiscChecker, start: Endpoint, goal: Endpoint) -> GridPoints:
        found = self._world.search.shortest_path(
            start.cell, goal.cell, self._deadline, self._observer
        )
        way = found.cells
        if not self._is_any_angle:  # a visit to an end's own cell could mean a step backwards
            if len(way) <= 2 and is_clear(checker, start.point, goal.point):
                way = way[:0]
            if len(way) > 1 and is_clear(checker, start.point, centre(way[1])):
                way = way[1:]
            if len(way) > 1 and is_clear(checker, centre(way[-2]), goal.point):
                way = way[:-1]
        return smoothing.corners_of(start.point, way, goal.point)

    def _shortcut(self, checker: DiscChecker, corners: GridPoints) -> GridPoints:
        return (
            smoothing.shortcut(checker, corners, self._deadline) if self._is_any_angle else corners
        )
