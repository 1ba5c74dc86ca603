"""One plan for a robot whose heading matters. `plan` is the whole pipeline."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from astar_planner.errors import GoalOutsideMapError, PlanningError, StartOutsideMapError
from astar_planner.kernels.poses.curves import UNSEEN
from astar_planner.legs import explanations
from astar_planner.legs.disc import smoothing
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import explanations as pose_explanations
from astar_planner.legs.shaped import vias
from astar_planner.legs.shaped.escape import Escapes, escapes_from
from astar_planner.legs.shaped.lanes import along_lanes
from astar_planner.legs.shaped.legs import PoseLeg, drive_to, ends_of, pose_search
from astar_planner.legs.stops import escape_clearances, on_map, stop_names
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose, Stop, wrap_angle
from astar_planner.model.path import Path
from astar_planner.search.poses.search import Failure

ROUNDING = 1e-6  # metres or radians
HELD = 0.3  # radians between all the headings that a robot could reach


def plan(query: Query, start: Stop, stops: Sequence[Stop]) -> Path:
    """The last of the `stops` is the goal."""
    if len(start) < 3:
        raise ValueError(
            "the start needs a yaw, (x, y, yaw), since footprint, minimum_turning_radius or "
            "allow_reversing is set"
        )
    if query.world.settings.use_final_approach_orientation:
        stops = [*stops[:-1], stops[-1][:2]]
    places = [start, *stops]
    poses: list[Pose] = []
    try:
        poses.append(_grid_pose(query, "start", start, StartOutsideMapError))
        for stop, name in zip(stops, stop_names(stops), strict=True):
            poses.append(_grid_pose(query, name, stop, GoalOutsideMapError))
    except PlanningError as error:
        raise explanations.in_leg(error, max(len(poses), 1), len(stops)) from None
    owners = vias.stand_ins(places, max(query.goal_tolerance, ROUNDING))
    kept = sorted(set(owners))
    if len(kept) == 2 and vias.repeats(stops[-1], start, ROUNDING):
        poses[-1] = poses[0]
    escape, legs = _drive_through(query, poses, kept)
    path = assemble(query, start, [places[index] for index in kept[1:]], escape, legs)
    ends = dict(zip(kept, (0, *path.via_indices, len(path.poses) - 1), strict=True))
    indices = tuple(ends[owner] for owner in owners[1:-1])
    offsets = tuple(map(math.dist, path.poses[indices, :2], (stop[:2] for stop in stops)))
    return replace(path, via_indices=indices, via_offsets=offsets)


def _drive_through(
    query: Query, poses: list[Pose], kept: list[int]
) -> tuple[GridPoses, list[PoseLeg]]:
    """The escape, and a leg to each of the `kept` poses after the start."""
    choices: list[list[PoseLeg]] = []  # the ways to each stop
    pose_count = 1
    for index, later in zip_longest(kept[1:], kept[2:]):
        try:
            if choices:
                here = ends_of(choices[-1])
                leg = drive_to(query, here, poses[index])
            else:
                escapes, leg = _first_leg(query, poses[0], poses[index])
                here = escapes.ends
            if not isinstance(leg, PoseLeg):
                names = "via point" if choices else "start", "via point" if later else "goal"
                raise pose_explanations.refusal(query, here, poses[index], names, leg)
            smoothing.check_pose_count(pose_count := pose_count + len(leg.poses) - 1)
            any_heading = math.isnan(poses[index][2])
            if choices:
                leg = vias.from_best_arrival(query, here, leg, any_heading)
            is_free = later and any_heading
            choices.append(vias.arrivals(query, here, leg, poses[later]) if is_free else [leg])
        except PlanningError as error:
            raise explanations.in_leg(error, index, len(poses) - 1) from None
    legs, root = [], 0
    for ways in reversed(choices):
        leg, any_heading = ways[root], ways is choices[-1] and math.isnan(poses[-1][2])
        legs.append(along_lanes(query, leg, any_heading) if query.lanes else leg)
        root = leg.start_root
    return escapes.ways[root], legs[::-1]


def _first_leg(query: Query, start: Pose, stop: Pose) -> tuple[Escapes, PoseLeg | Failure | None]:
    """It slides only if the robot is held to its heading."""
    search, attempt = pose_search(query.world), None
    for escapes in escapes_from(query, search, start):
        attempt = escapes, drive_to(query, escapes.ends, stop)
        if (
            attempt[1] is not Failure.START_SHUT_IN
            or np.ptp(search.trees[0].nodes["yaw"][1:]) > HELD
        ):
            break
    if attempt is None:
        raise pose_explanations.stuck(query.world, start)
    return attempt


def assemble(
    query: Query, start: Stop, stops: Sequence[Stop], escape: GridPoses, legs: list[PoseLeg]
) -> Path:
    """Poses in metres, with exact ends."""
    grid = query.world.grid
    x, y, yaw = np.concatenate([escape, *(leg.poses[1:] for leg in legs)]).T
    smoothing.check_pose_count(len(x))
    yaw = np.remainder(yaw + grid.origin[2] + math.pi, math.tau) - math.pi
    poses = np.column_stack([*grid.to_world(x, y), yaw])
    clear_from, *ends = np.cumsum([len(escape) - 1, *(len(leg.poses) - 1 for leg in legs)]).tolist()
    for end, stop, leg in zip(ends, stops, legs, strict=True):
        poses[end, 2 * leg.is_moved : len(stop)] = stop[2 * leg.is_moved :]
    poses[0] = start
    poses[:, :2] = poses[_places(np.hypot(np.diff(x), np.diff(y)) < UNSEEN / 10, [*ends, 0]), :2]

    lane_costs = None
    if query.lanes:
        lane_costs = np.full(len(poses) - 1, np.nan)
        for end, leg in zip(ends, legs, strict=True):
            if leg.lane_costs is not None:
                lane_costs[end - len(leg.lane_costs) : end] = leg.lane_costs
    return Path(
        poses,
        length=float(np.hypot(*np.diff(poses[:, :2], axis=0).T).sum()),
        goal_offset=math.dist(poses[-1, :2], stops[-1][:2]) if legs[-1].is_moved else 0.0,
        via_indices=tuple(ends[:-1]),
        clear_from=clear_from,
        escape_clearances=escape_clearances(query, poses[: len(escape)]),
        lane_costs=lane_costs,
        expanded=query.deadline.expansions,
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
