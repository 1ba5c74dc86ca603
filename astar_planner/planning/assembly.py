"""Joins an escape and some legs into a path: in metres, and with exact ends."""

import math
from itertools import accumulate

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.kernels.polyline import to_poses
from astar_planner.legs.escape_rule import KINDS
from astar_planner.legs.leg import Leg
from astar_planner.legs.query import Query
from astar_planner.model.arrays import Costs, Poses
from astar_planner.model.geometry import Stop, wrap_angle
from astar_planner.model.path import Path
from astar_planner.planning.itinerary import SAME_POINT, Itinerary


def assemble(query: Query, itinerary: Itinerary, legs: list[Leg]) -> Path:
    """The first of the `legs` is the escape."""
    grid = query.world.grid
    is_shaped = query.world.settings.is_shaped
    start, *vias, goal = itinerary.stops
    ends = list(accumulate(len(leg.poses) - 1 for leg in legs))
    joined = np.concatenate([legs[0].poses, *(leg.poses[1:] for leg in legs[1:])])
    poses = np.empty((len(joined), 3))
    length = to_poses(joined, grid.origin, grid.resolution, poses)

    if length < SAME_POINT and not is_shaped:  # so short a step has no direction
        poses[:, 2] = start[2] if len(start) == 3 else 0.0
    for index, end, leg in zip(itinerary.visited[1:], ends[1:], legs[1:], strict=True):
        stop = itinerary.stops[index]
        if not leg.is_moved:
            _move_exactly_to(stop, poses, end)
        if len(stop) == 3:
            is_turned = math.cos(poses[end, 2] - stop[2]) < 0
            may_turn = itinerary.waypoints[index].is_bidirectional
            poses[end, 2] = wrap_angle(stop[2] + math.pi) if is_turned and may_turn else stop[2]
    _move_exactly_to(start, poses, 0)
    if is_shaped:
        poses[0, 2] = start[2]

    pose_at = dict(zip(itinerary.visited, [0, *ends[1:]], strict=True))
    via_indices = tuple(pose_at[index] for index in itinerary.passed_with[1:-1])
    via_places = [poses[index, :2] for index in via_indices]
    return Path(
        poses=poses,
        length=length,
        goal_offset=math.dist(poses[-1, :2], goal[:2]) if legs[-1].is_moved else 0.0,
        via_indices=via_indices,
        via_offsets=tuple(map(math.dist, via_places, [via[:2] for via in vias])),
        clear_from=ends[0],
        escape_clearances=_clearances(query, poses[: ends[0] + 1]) if ends[0] else (),
        lane_costs=np.concatenate([_lane_costs(leg) for leg in legs]) if query.lanes else None,
        expanded=query.deadline.expansions,
    )


def _move_exactly_to(stop: Stop, poses: Poses, index: int) -> None:
    """With its neighbours in the same place, so that rounding cannot move a turn on the spot."""
    old = poses[index, :2].tolist()
    first = last = index
    while first > 0 and poses[first - 1, :2].tolist() == old:
        first -= 1
    while last + 1 < len(poses) and poses[last + 1, :2].tolist() == old:
        last += 1
    poses[first : last + 1, :2] = stop[:2]


def _lane_costs(leg: Leg) -> Costs:
    return np.full(len(leg.poses) - 1, np.nan) if leg.lane_costs is None else leg.lane_costs


def _clearances(query: Query, escape: Poses) -> tuple[tuple[float, ...], ...]:
    """For each step, the distance to each kind of obstacle, up to the margin."""
    world = query.world
    resolution = world.grid.resolution
    body = body_of(world.settings, resolution)
    poses = world.grid.grid_poses(escape)
    clearances = []
    for index in range(len(poses) - 1):
        query.deadline.check()
        step = poses[index : index + 2]
        gaps = [body.clearance(world.costmap.codes, kind, step, body.margin) for kind in KINDS]
        clearances.append(tuple(gap * resolution for gap in gaps))
    return tuple(clearances)
