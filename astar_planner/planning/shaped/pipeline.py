"""One plan for a robot whose heading matters. `plan` is the whole pipeline."""

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.errors import GoalOutsideMapError, PlanningError, StartOutsideMapError
from astar_planner.kernels.poses.curves import UNSEEN
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose, Stop, wrap_angle
from astar_planner.model.path import Path
from astar_planner.planning import explanations
from astar_planner.planning.disc import smoothing
from astar_planner.planning.ends.stops import escape_clearances, on_map, stop_names
from astar_planner.planning.query import Query
from astar_planner.planning.shaped import explanations as pose_explanations
from astar_planner.planning.shaped.escape import escapes_from
from astar_planner.planning.shaped.lanes import along_lanes
from astar_planner.planning.shaped.legs import PoseLeg, drive_to, pose_search, turned_for


def plan(query: Query, start: Stop, stops: Sequence[Stop]) -> Path:
    """The last of the `stops` is the goal."""
    if len(start) < 3:
        raise ValueError(
            "the start needs a yaw, (x, y, yaw), since footprint, minimum_turning_radius or "
            "allow_reversing is set"
        )
    if query.world.settings.use_final_approach_orientation:
        stops = [*stops[:-1], stops[-1][:2]]
    names, targets = stop_names(stops), []
    legs: list[PoseLeg] = []
    try:
        origin = _grid_pose(query, "start", start, StartOutsideMapError)
        for stop, name in zip(stops, names, strict=True):
            targets.append(_grid_pose(query, name, stop, GoalOutsideMapError))
    except PlanningError as error:
        raise explanations.in_leg(error, len(targets) + 1, len(stops)) from None
    try:
        escapes = escapes_from(query, pose_search(query.world), origin)
        if escapes is None:
            raise pose_explanations.stuck(query.world, origin)
        here, pose_count = escapes.ends, 1
        for index, (target, name) in enumerate(zip(targets, names, strict=True)):
            leg = drive_to(query, here, target)
            if not isinstance(leg, PoseLeg):
                raise pose_explanations.refusal(query, here, target, name, leg)
            any_heading, is_via = math.isnan(target[2]), index + 1 < len(targets)
            if any_heading and is_via:
                leg = turned_for(query, here, leg, targets[index + 1])
            legs.append(along_lanes(query, leg, any_heading and not is_via) if query.lanes else leg)
            smoothing.check_pose_count(pose_count := pose_count + len(legs[-1].poses) - 1)
            here = legs[-1].end
    except PlanningError as error:
        raise explanations.in_leg(error, len(legs) + 1, len(stops)) from None
    return assemble(query, start, stops, escapes.ways[legs[0].start_root], legs)


def assemble(
    query: Query, start: Stop, stops: Sequence[Stop], escape: GridPoses, legs: list[PoseLeg]
) -> Path:
    """Poses in metres, with exact ends."""
    grid = query.world.grid
    x, y, yaw = np.concatenate([escape, *(leg.poses[1:] for leg in legs)]).T
    yaw = np.remainder(yaw + grid.origin[2] + math.pi, math.tau) - math.pi
    poses = np.column_stack([*grid.to_world(x, y), yaw])
    clear_from, *ends = np.cumsum([len(escape) - 1, *(len(leg.poses) - 1 for leg in legs)]).tolist()
    offsets = []
    for end, stop, leg in zip(ends, stops, legs, strict=True):
        offsets.append(math.dist(poses[end, :2], stop[:2]) if leg.is_moved else 0.0)
        poses[end, 2 * leg.is_moved : len(stop)] = stop[2 * leg.is_moved :]
    poses[0] = start
    poses[:, :2] = poses[_places(np.hypot(np.diff(x), np.diff(y)) < UNSEEN / 10, [*ends, 0]), :2]

    lane_costs = None
    if query.lanes:
        lane_costs = np.full(len(poses) - 1, np.nan)
        for end, leg in zip(ends, legs, strict=True):
            if leg.lane_costs is not None:
                lane_costs[end - len(leg.lane_costs) : end] = leg.lane_costs
    length = float(np.hypot(*np.diff(poses[:, :2], axis=0).T).sum())
    rooms = escape_clearances(query, poses[: len(escape)])
    via_indices, via_offsets = tuple(ends[:-1]), tuple(offsets[:-1])
    return Path(
        poses,
        length,
        offsets[-1],
        via_indices,
        via_offsets,
        clear_from,
        rooms,
        lane_costs,
        query.deadline.expansions,
    )


def _places(is_still: Array, exact: list[int]) -> Array:
    """For each pose, whose position it takes: rounding must not move a turn on the spot."""
    spots = np.append(0, np.cumsum(~is_still))
    owners = np.flatnonzero(np.append(True, ~is_still))
    owners[spots[exact]] = exact
    return owners[spots]


def _grid_pose(query: Query, name: str, stop: Stop, error: type[PlanningError]) -> Pose:
    """Its yaw is NaN if it has none."""
    yaw = wrap_angle(stop[2] - query.world.grid.origin[2]) if len(stop) == 3 else math.nan
    return (*on_map(query, name, stop, error), yaw)
