"""A shaped robot on the lanes that its disc would take. In grid coordinates."""

import math
from collections.abc import Iterator

import numpy as np

from astar_planner.kernels.polyline import wrapped
from astar_planner.legs.endpoints import ANY_REGION, nearest_fit
from astar_planner.legs.leg import Leg
from astar_planner.legs.polylines import length_of, without_straight_points
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.driving import TRIAL_EFFORT, Drive, drive, finished_poses
from astar_planner.legs.shaped.smoothing import poses_of_arc
from astar_planner.model.arrays import GridPoints, GridPoses
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import Roots

LEAD_IN = 2.5  # easy turning radii, to get onto a lane or off it; less would need loops
MOST_DETOUR = 1.6  # of the straight line, between two poses on lanes; past it, a stretch is skipped


def along_lanes(query: Query, direct: Leg, any_heading: bool) -> Leg:
    """The leg with the same ends that keeps to the lanes, if they pay and the robot can."""
    world = query.world
    search = world.pose_search
    start, goal = (
        nearest_fit(world.costmap, (x, y), 2.0, ANY_REGION, query.deadline)
        for x, y, _ in direct.poses[[0, -1]].tolist()
    )
    if not (query.lanes and start and goal and start.region == goal.region):
        return direct
    route = query.lanes.route(world, start, goal, query.deadline)
    if route is None:
        return direct
    pieces = [direct.poses[:1]]
    for run in (run for run in route.runs if len(run.stations) > 1):
        before = len(pieces)
        for stretch in _stretches(search, without_straight_points(run.stations.copy())):
            onto = _link(query, np.concatenate(pieces)[-1:], stretch[:1])
            is_joining = len(pieces) == before
            if onto is not None and (is_joining or _is_direct(search, onto)):
                pieces += [onto[1:], _straight(search, stretch)[1:]]
    off = _link(query, np.concatenate(pieces)[-1:], direct.poses[-1:], any_heading)
    if off is None:
        return direct
    poses = np.concatenate([*pieces, off[1:]])
    return direct._replace(poses=poses, lane_costs=route.costs_along(poses[:, :2]))


def _link(
    query: Query, start: GridPoses, goal: GridPoses, any_heading: bool = False
) -> GridPoses | None:
    found = drive(query, Roots.at(start), Roots.at(goal), any_heading, TRIAL_EFFORT)
    return finished_poses(query, found) if isinstance(found, Drive) else None


def _stretches(search: PoseSearch, corners: GridPoints) -> Iterator[GridPoses]:
    """The first and last pose of each straight part that is clear, less room for the turns."""
    radius = search.model.rules.easy_radius
    sides = np.diff(corners, axis=0)
    yaws = np.arctan2(sides[:, 1], sides[:, 0])
    lengths = np.hypot(*sides.T)
    turns = np.abs([wrapped(turn) for turn in np.diff(yaws)])
    for_turns = np.minimum(
        1.2 * max(radius, search.checker.body.reach) * np.tan(turns / 2), 3 * radius
    )
    if steerable := search.model.steerable:
        for_turns += 2 * steerable.turnings["lead"][0]
    setbacks = np.concatenate([[LEAD_IN * radius], for_turns, [LEAD_IN * radius]])
    for index, (yaw, length) in enumerate(zip(yaws, lengths, strict=True)):
        first, last = setbacks[index], length - setbacks[index + 1]
        along = np.linspace(first, last, max(math.ceil(last - first) + 1, 0) * (last > first))
        points = corners[index] + along[:, None] * sides[index] / length
        poses = np.column_stack([points, np.full(len(along), yaw)])
        changes = np.flatnonzero(np.diff(search.fitting(poses), prepend=False, append=False))
        for begin, end in changes.reshape(-1, 2).tolist():
            # Room to swerve round whatever is in the way.
            begin += math.ceil(LEAD_IN * radius) * (begin > 0)
            end -= math.ceil(LEAD_IN * radius) * (end < len(poses))
            if begin < end:
                yield poses[[begin, end - 1]]


def _straight(search: PoseSearch, ends: GridPoses) -> GridPoses:
    """Only the first pose, if a corner of something sticks out between the poses that fit."""
    length = math.dist(ends[0, :2], ends[1, :2])
    is_clear = search.straight_costs(ends[:1], length)[0] < math.inf
    return poses_of_arc(search.checker, ends[0], length, 0.0) if is_clear else ends[:1]


def _is_direct(search: PoseSearch, poses: GridPoses) -> bool:
    most = MOST_DETOUR * math.dist(poses[0, :2], poses[-1, :2]) + search.checker.rules.easy_radius
    return length_of(np.ascontiguousarray(poses[:, :2])) <= most
