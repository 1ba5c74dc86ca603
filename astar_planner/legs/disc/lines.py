"""A disc's line from one endpoint to the next: searched, then smoothed. In grid coordinates."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, polyline_cost
from astar_planner.kernels.smoothing.swinging import swing_wide
from astar_planner.legs.disc import smoothing
from astar_planner.legs.disc.one_way import obeying_rules
from astar_planner.legs.endpoints import Endpoint, centre, is_clear
from astar_planner.legs.lane_router import LaneRoute
from astar_planner.legs.leg import check_pose_count
from astar_planner.legs.polylines import length_of, without_straight_points
from astar_planner.legs.query import Query
from astar_planner.model.arrays import GridPoints

CORNER_RADIUS = 0.5  # metres, where there is room; wider is gentler, and strays from the grid path
FEWEST_LOOKAHEAD_STEPS = 3  # with fewer, a swing would be a kink
MOST_EXTRA_COST = 1.018  # just within the 2% that is promised
MOST_SWUNG_COST = 1.01  # which leaves some for spacing the poses again, and for via points


class Line(NamedTuple):
    points: GridPoints  # its corners at first, and evenly spaced once it is smooth
    checker: DiscChecker
    on_lanes: LaneRoute | None = None
    grid_cost: float = 0.0  # before smoothing

    @property
    def most_cost(self) -> float:
        return MOST_EXTRA_COST * self.grid_cost


def search_leg(query: Query, start: Endpoint, goal: Endpoint) -> Line:
    costmap = query.world.costmap
    on_lanes = query.lanes.route(query.world, start, goal, query.deadline) if query.lanes else None
    lenient = on_lanes or start.clips_margin or goal.clips_margin
    checker = costmap.lenient_checker if lenient else costmap.checker
    if len(query.world.wrong_ways):
        checker = costmap.lenient_checker._replace(wrong_ways=query.world.wrong_ways)
    if on_lanes is None:
        return Line(_over_grid(query, checker, start, goal), checker)
    parts = []
    for run in on_lanes.runs:
        parts += [
            _shortcut(query, checker, _over_grid(query, checker, start, run.join)),
            run.stations,
        ]
        start = run.leave
    parts.append(_shortcut(query, checker, _over_grid(query, checker, start, goal)))
    corners = without_straight_points(np.concatenate(parts))
    return Line(corners, checker, on_lanes)


def smooth_leg(query: Query, line: Line, yaw: float) -> Line:
    """`yaw` is the robot's if it starts here, and otherwise NaN."""
    pieces = smoothing.in_pieces(line.points)
    if len(pieces) == 1:
        return _smooth(query, line, yaw)
    smooth = [_smooth(query, line._replace(points=piece), math.nan) for piece in pieces]
    points = np.concatenate([smooth[0].points, *(piece.points[1:] for piece in smooth[1:])])
    return line._replace(points=points, grid_cost=sum(piece.grid_cost for piece in smooth))


def spaced(query: Query, checker: DiscChecker, corners: GridPoints, may_cut: bool) -> GridPoints:
    query.deadline.check()
    spacing = query.world.settings.path_spacing / query.world.grid.resolution
    return smoothing.evenly_spaced(checker, corners, spacing, may_cut)


def respaced(query: Query, checker: DiscChecker, points: GridPoints) -> GridPoints:
    """After some of them have moved. Overwrites `points`."""
    return spaced(query, checker, without_straight_points(points), may_cut=True)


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
    length = length_of(corners) * world.grid.resolution
    check_pose_count(int(length / world.settings.path_spacing))
    return corners


def _smooth(query: Query, line: Line, yaw: float) -> Line:
    world = query.world
    checker = line.checker
    if not world.settings.is_any_angle:
        return line._replace(points=spaced(query, checker, line.points, may_cut=False))
    direct = line.points if line.on_lanes else _shortcut(query, checker, line.points)
    arcs = smoothing.rounded(checker, direct, CORNER_RADIUS / world.grid.resolution)
    points = spaced(query, checker, arcs, may_cut=True)
    smooth = Line(points, checker, line.on_lanes, grid_cost=polyline_cost(checker, line.points))
    cost = polyline_cost(checker, points)
    # With few poses or steep costs, cutting corners can cost more than the shortcuts saved.
    if cost > smooth.most_cost:
        return smooth._replace(points=spaced(query, checker, direct, may_cut=False))
    return smooth if line.on_lanes else _swung_wide(query, smooth, cost, yaw)


def _swung_wide(query: Query, line: Line, cost: float, yaw: float) -> Line:
    """A controller cuts each bend, so near walls what the shortcuts saved goes on room for that."""
    count = len(line.points)
    reach = round(query.world.settings.lookahead_distance / query.world.settings.path_spacing)
    if min(count, reach) < FEWEST_LOOKAHEAD_STEPS:
        return line
    heading = (0.0, 0.0) if math.isnan(yaw) else (math.cos(yaw), math.sin(yaw))
    points = line.points.copy()
    budget = MOST_SWUNG_COST * line.grid_cost - cost
    scratch = np.empty((count, 2)), np.empty((3, count))
    if swing_wide(line.checker, points, reach, heading, budget, *scratch):
        points = respaced(query, line.checker, points)
        if polyline_cost(line.checker, points) <= line.most_cost < math.inf:
            return line._replace(points=points)
    return line


def _shortcut(query: Query, checker: DiscChecker, corners: GridPoints) -> GridPoints:
    is_any_angle = query.world.settings.is_any_angle
    return smoothing.shortcut(checker, corners, query.deadline) if is_any_angle else corners
