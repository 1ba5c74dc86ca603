"""One plan from beginning to end. `plan` is the whole pipeline; its stages follow in order."""

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    PlanningError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.kernels.smoothing.spacing import to_poses
from astar_planner.legs import endpoints, explanations
from astar_planner.legs.disc import smoothing
from astar_planner.legs.disc.leg import Leg, search_leg, smooth_leg, spaced
from astar_planner.legs.disc.opening import opening_leg
from astar_planner.legs.disc.via_points import flow_through
from astar_planner.legs.disc.zone_escape import escape_from
from astar_planner.legs.endpoints import ANY_REGION, Endpoint, cell_of
from astar_planner.legs.query import Query
from astar_planner.legs.stops import escape_clearances, on_map, stop_names
from astar_planner.model.arrays import GridPoints
from astar_planner.model.geometry import Point, Stop
from astar_planner.model.path import Path
from astar_planner.planning import pose_pipeline

SAME_POINT = 0.001  # metres; no robot could tell two points this close apart


def plan(query: Query, start: Stop, stops: Sequence[Stop]) -> Path:
    """The last of the `stops` is the goal."""
    stops = merge_repeats(start, stops)
    if query.world.settings.is_shaped:
        return pose_pipeline.plan(query, start, stops)
    names = stop_names(stops)
    legs: list[Leg] = []
    offsets: list[float] = []
    try:
        escape, here = escape_start(query, start, stops[0], names[0])
        pose_count = len(escape)
        for stop, name in zip(stops, names, strict=True):
            there, offset = fit_stop(query, here, stop, name)
            route = search_leg(query, here, there)
            if legs or len(escape) > 1 or len(start) < 3:
                legs.append(smooth_leg(query, route))
            else:
                legs.append(opening_leg(query, route, here, there, start[2]))
            offsets.append(offset)
            smoothing.check_pose_count(pose_count := pose_count + len(legs[-1].points) - 1)
            here = there
    except PlanningError as error:
        raise explanations.in_leg(error, len(legs) + 1, len(stops)) from None
    return assemble(query, start, stops[-1], escape, flow_through(query, legs), offsets)


def merge_repeats(start: Stop, stops: Sequence[Stop]) -> list[Stop]:
    """A via point that repeats a neighbour but for rounding would make a tiny reversal."""
    merged = list(stops)
    for index in reversed(range(len(stops) - 1)):
        if math.dist(merged[index][:2], merged[index + 1][:2]) < SAME_POINT:
            merged[index] = merged[index + 1][:2] + merged[index][2:]
    for index, stop in enumerate(merged[:-1]):
        if math.dist(stop[:2], start[:2]) < SAME_POINT:
            merged[index] = start[:2] + stop[2:]
    return merged


def escape_start(query: Query, start: Stop, stop: Stop, name: str) -> tuple[GridPoints, Endpoint]:
    """The points of the escape, only the start if it is clear, and where that ends."""
    world, point = query.world, on_map(query, "start", start, StartOutsideMapError)
    if end := endpoints.in_own_cell(world.costmap, point):
        return np.array([point]), end
    goal = _fit(query, on_map(query, name, stop, GoalOutsideMapError), ANY_REGION)
    escape = escape_from(world, point, goal.region if goal else ANY_REGION, query.deadline)
    if escape is None:
        advice = explanations.why_stuck(world, cell_of(point))
        raise StartBlockedError(f"{explanations.blocked(world, 'start', point)}: {advice}")
    corners = smoothing.without_straight_points(escape.corners)
    return spaced(query, world.costmap.checker, corners, may_cut=False), escape.end


def fit_stop(query: Query, here: Endpoint, stop: Stop, name: str) -> tuple[Endpoint, float]:
    """Where the robot can get to at or near a stop, and how many metres from it that is."""
    world, point = query.world, on_map(query, name, stop, GoalOutsideMapError)
    if there := _fit(query, point, here.region):
        return there, math.dist(there.point, point) * world.grid.resolution
    if elsewhere := _fit(query, point, ANY_REGION):
        raise explanations.no_path(world, here.cell, elsewhere.cell, query.deadline)
    raise GoalBlockedError(
        f"{explanations.blocked(world, name, point)}, with no clear point within goal_tolerance "
        f"{query.goal_tolerance:g}: move it or raise that"
    )


def assemble(
    query: Query, start: Stop, goal: Stop, escape: GridPoints, legs: list[Leg], offsets: list[float]
) -> Path:
    """Poses in metres, with exact ends."""
    grid, settings = query.world.grid, query.world.settings
    points = np.concatenate([escape, *(leg.points[1:] for leg in legs)])
    poses = np.empty((len(points), 3))
    length = to_poses(points, grid.origin, grid.resolution, poses)
    poses[0, 0], poses[0, 1] = start[:2]
    if not offsets[-1]:
        poses[-1, 0], poses[-1, 1] = goal[:2]
    if length < SAME_POINT:  # so short a step has no direction
        poses[:, 2] = start[2] if len(start) == 3 else 0.0
    if len(goal) == 3 and not settings.use_final_approach_orientation:
        poses[-1, 2] = goal[2]

    ends = [len(escape) - 1]
    for leg in legs[:-1]:
        ends.append(ends[-1] + len(leg.points) - 1)
    lane_costs = None
    if query.lanes:
        lane_costs = np.concatenate([np.full(ends[0], np.nan), *(leg.lane_costs for leg in legs)])
    rooms = escape_clearances(query, poses[: len(escape)]) if ends[0] else ()
    via_indices, via_offsets = tuple(ends[1:]), tuple(offsets[:-1])
    return Path(
        poses,
        length,
        offsets[-1],
        via_indices,
        via_offsets,
        ends[0],
        rooms,
        lane_costs,
        query.deadline.expansions,
    )


def _fit(query: Query, point: Point, region: int) -> Endpoint | None:
    costmap = query.world.costmap
    exact = endpoints.attach(costmap, point, region, query.deadline)
    if exact or not query.goal_tolerance:
        return exact
    reach = query.goal_tolerance / costmap.resolution * (1 - 1e-9)
    return endpoints.nearest_fit(costmap, point, reach, region, query.deadline)
