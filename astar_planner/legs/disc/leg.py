"""One leg of a trip, from endpoint to endpoint: searched, then smoothed. In grid coordinates."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, polyline_cost
from astar_planner.kernels.smoothing.easing import ease_kinks
from astar_planner.kernels.smoothing.swinging import swing_wide
from astar_planner.legs.disc import smoothing
from astar_planner.legs.disc.one_way import obeying_rules
from astar_planner.legs.endpoints import Endpoint, centre, is_clear
from astar_planner.legs.lane_router import LaneRoute
from astar_planner.legs.query import Query
from astar_planner.model.arrays import Costs, GridPoints

CORNER_RADIUS = 0.5  # metres, where there is room
EASING_REACH = 0.26  # metres
LOOKAHEAD = 0.6  # metres; that of Nav2's pure pursuit
FEWEST_LOOKAHEAD_STEPS = 3
MOST_EXTRA_COST = 1.018
MOST_SWUNG_COST = 1.01  # which leaves some for spacing the poses again, and for via points


class Route(NamedTuple):
    corners: GridPoints
    checker: DiscChecker
    on_lanes: LaneRoute | None


class Leg(NamedTuple):
    points: GridPoints
    on_lanes: LaneRoute | None
    checker: DiscChecker
    grid_cost: float  # before smoothing; 0 if there is none

    @property
    def most_cost(self) -> float:
        return MOST_EXTRA_COST * self.grid_cost

    @property
    def lane_costs(self) -> Costs:
        """Of each step: its share of a lane's cost, or NaN off the lanes."""
        if self.on_lanes is None:
            return np.full(len(self.points) - 1, np.nan)
        return self.on_lanes.costs_along(self.points)


def search_leg(query: Query, start: Endpoint, goal: Endpoint) -> Route:
    costmap = query.world.costmap
    on_lanes = query.lanes.route(query.world, start, goal, query.deadline) if query.lanes else None
    lenient = on_lanes or start.clips_margin or goal.clips_margin
    checker = costmap.lenient_checker if lenient else costmap.checker
    if len(query.world.wrong_ways):
        checker = costmap.lenient_checker._replace(wrong_ways=query.world.wrong_ways)
    if on_lanes is None:
        return Route(_over_grid(query, checker, start, goal), checker, None)
    parts = []
    for run in on_lanes.runs:
        parts += [
            _shortcut(query, checker, _over_grid(query, checker, start, run.join)),
            run.stations,
        ]
        start = run.leave
    parts.append(_shortcut(query, checker, _over_grid(query, checker, start, goal)))
    corners = smoothing.without_straight_points(np.concatenate(parts))
    return Route(corners, checker, on_lanes)


def smooth_leg(query: Query, route: Route, yaw: float | None = None, grid_cost: float = 0) -> Leg:
    """`yaw` is the robot's, if it starts here. A detour brings the best route's `grid_cost`."""
    pieces = smoothing.in_pieces(route.corners)
    if len(pieces) == 1:
        return _smooth(query, route, route.corners, yaw, grid_cost)
    first, *others = legs = [_smooth(query, route, each, None, 0) for each in pieces]
    points = np.concatenate([first.points, *(each.points[1:] for each in others)])
    return Leg(points, route.on_lanes, route.checker, sum(leg.grid_cost for leg in legs))


def spaced(query: Query, checker: DiscChecker, corners: GridPoints, may_cut: bool) -> GridPoints:
    query.deadline.check()
    spacing = query.world.settings.path_spacing / query.world.grid.resolution
    return smoothing.evenly_spaced(checker, corners, spacing, may_cut)


def respaced(query: Query, checker: DiscChecker, points: GridPoints) -> GridPoints:
    """After some of them have moved. Overwrites `points`."""
    return spaced(query, checker, smoothing.without_straight_points(points), may_cut=True)


def _over_grid(query: Query, checker: DiscChecker, start: Endpoint, goal: Endpoint) -> GridPoints:
    return obeying_rules(query, checker, start, goal, partial(_cell_by_cell, query, checker))


def _cell_by_cell(
    query: Query, checker: DiscChecker, start: Endpoint, goal: Endpoint
) -> GridPoints:
    world = query.world
    way = world.search.shortest_path(start.cell, goal.cell, query.deadline, query.observer).cells
    if not world.settings.is_any_angle:  # a visit to an end's own cell could be a step backwards
        if len(way) <= 2 and is_clear(checker, start.point, goal.point):
            way = way[:0]
        if len(way) > 1 and is_clear(checker, start.point, centre(way[1])):
            way = way[1:]
        if len(way) > 1 and is_clear(checker, centre(way[-2]), goal.point):
            way = way[:-1]
    corners = smoothing.corners_of(start.point, way, goal.point)
    length = smoothing.length_of(corners) * world.grid.resolution
    smoothing.check_pose_count(int(length / world.settings.path_spacing))
    return corners


def _smooth(
    query: Query, route: Route, corners: GridPoints, yaw: float | None, grid_cost: float
) -> Leg:
    checker, on_lanes = route.checker, route.on_lanes
    direct = corners if on_lanes else _shortcut(query, checker, corners)
    if query.world.settings.is_any_angle:
        grid_cost = grid_cost or polyline_cost(checker, corners)
        # With few poses or steep costs, cutting corners can cost more than the shortcuts saved.
        for points in _curves(query, checker, direct):
            leg = Leg(points, on_lanes, checker, grid_cost)
            if (cost := polyline_cost(checker, points)) <= leg.most_cost:
                return leg if on_lanes else _swung_wide(query, leg, cost, yaw)
    return Leg(spaced(query, checker, direct, may_cut=False), on_lanes, checker, grid_cost)


def _swung_wide(query: Query, leg: Leg, cost: float, yaw: float | None) -> Leg:
    """A controller cuts each bend, so near walls what the shortcuts saved goes on room for that."""
    count, reach = len(leg.points), round(LOOKAHEAD / query.world.settings.path_spacing)
    if min(count, reach) < FEWEST_LOOKAHEAD_STEPS:
        return leg
    heading = (0.0, 0.0) if yaw is None else (math.cos(yaw), math.sin(yaw))
    points, budget = leg.points.copy(), MOST_SWUNG_COST * leg.grid_cost - cost
    scratch = np.empty((count, 2)), np.empty((3, count))
    if swing_wide(leg.checker, points, reach, heading, budget, *scratch):
        points = respaced(query, leg.checker, points)
        if polyline_cost(leg.checker, points) <= leg.most_cost < math.inf:
            return leg._replace(points=points)
    return leg


def _shortcut(query: Query, checker: DiscChecker, corners: GridPoints) -> GridPoints:
    is_any_angle = query.world.settings.is_any_angle
    return smoothing.shortcut(checker, corners, query.deadline) if is_any_angle else corners


def _curves(query: Query, checker: DiscChecker, corners: GridPoints) -> Iterator[GridPoints]:
    """Evenly spaced curves round the corners, the smoothest first."""
    world = query.world
    arcs = smoothing.rounded(checker, corners, CORNER_RADIUS / world.grid.resolution)
    points = spaced(query, checker, arcs, may_cut=True)
    eased, reach = points.copy(), int(EASING_REACH / world.settings.path_spacing)
    if reach and ease_kinks(checker, eased, reach):
        yield respaced(query, checker, eased)
    yield points
