"""The one rule for keeping a route: while it holds, only a clearly better one replaces it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from astar_planner.costmap.collision import body_of, clearance
from astar_planner.costmap.layers import Layers
from astar_planner.errors import PlanningCancelledError, PlanningError
from astar_planner.kernels.cells import INFLATED
from astar_planner.kernels.polyline import measure_along
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.ends import OFFSET_COST
from astar_planner.legs.world import LastSearch
from astar_planner.model.geometry import Stop, wrap_angle
from astar_planner.model.path import Path, Purpose
from astar_planner.model.progress import CLEARLY_NEARER, METRES_PER_RADIAN, Progress, progress
from astar_planner.planning import pipeline
from astar_planner.planning.bounds import is_unbeatable
from astar_planner.planning.validity import ROUNDING, remaining_cost
from astar_planner.settings import Settings

LEAST_GAIN = 0.25  # metres of open floor; near the goal, any share of the cost is only noise
TRACKING_ERROR = 0.1  # metres; from further off, the way back to the path is checked
HEADING_ERROR = 0.5  # radians; likewise, for a shaped robot
REJOIN_DISTANCE = 0.5  # metres along a path within which a robot beside it gets back on
PAST_A_VIA_POINT = 1.0  # metres; a robot that turns up further on than this has skipped it
STRAIGHT = 0.004  # radians in a step; the first step of a clothoid turns by less
# These have no bearing on whether a path suits the robot.
SEARCH_SETTINGS = "stray_distance", "replan_gain", "max_planning_time", "max_table_memory"


class PathInUse:
    """A path, and the robot's place on it. It needs no costmap, so any thread may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.place = Progress()
        self._along = np.empty(len(path.poses))
        measure_along(np.array(path.poses, float, order="C"), self._along)

    @property
    def remaining(self) -> float:
        """Metres from the robot's place to the end."""
        here = self._along.item(self.place.pose)
        step = self._along.item(self._next_pose) - here
        return self._along.item(-1) - here - self.place.share * step

    @property
    def vias_ahead(self) -> tuple[int, ...]:
        """The poses at the via points that the robot has not yet reached."""
        reached = self._along[self.place.pose] + TRACKING_ERROR
        return tuple(index for index in self.path.via_indices if self._along[index] > reached)

    def follow(self, robot: Stop, settings: Settings) -> bool:
        """Move `place` on to where the robot is, and say whether it is within `stray_distance`."""
        vias = self.vias_ahead
        end = self._pose_after(vias[0], PAST_A_VIA_POINT) + 1 if vias else None
        poses = self.path.poses[:end]
        self.place = progress(poses, robot, self.place.pose, settings.stray_distance)

        # Since it was last seen, the robot may have come round a cusp or a hairpin.
        doubt = CLEARLY_NEARER if settings.is_shaped else TRACKING_ERROR
        reach = min(self.place.gap - doubt, TRACKING_ERROR)
        if reach > 0:
            later = progress(poses, robot, self.place.pose, reach)
            gain = self._misfit(robot, self.place) - self._misfit(robot, later)
            if later.gap < reach and gain > TRACKING_ERROR:
                self.place = later
        return self.place.gap <= settings.stray_distance

    def can_be_rejoined(self, layers: Layers, robot: Stop) -> bool:
        """Whether a controller can steer back on, and come no nearer to anything than it is."""
        settings = layers.settings
        heading_error = self._heading_error(robot, self.place) if settings.is_shaped else 0.0
        if self.place.gap <= TRACKING_ERROR and heading_error <= HEADING_ERROR:
            return True
        if settings.minimum_turning_radius:
            swing = settings.minimum_turning_radius * (1 - math.cos(heading_error))
            if heading_error > math.pi / 2 or swing > settings.stray_distance:
                return False
        grid = layers.grid
        if not grid.contains(grid.cell_at(robot[0], robot[1])):
            return False
        on_path = self.path.poses[self.place.pose]
        ahead = self.path.poses[self._pose_after(self.place.pose, REJOIN_DISTANCE)]
        pose = robot if len(robot) == 3 else (*robot, on_path[2])
        ways_back = grid.grid_poses(np.array([on_path, pose, ahead]))
        body = body_of(settings, grid.resolution)
        room_now = clearance(layers, body, INFLATED, ways_back[1:2], body.margin)
        if not room_now:
            return False
        return clearance(layers, body, INFLATED, ways_back, room_now) >= room_now - ROUNDING

    def rest(self, settings: Settings, via_count: int) -> Path:
        """From the robot's place on, with at most the last `via_count` via points."""
        path = self.path
        first = self.place.pose
        poses = path.poses[first:].copy()
        lane_costs = None if path.lane_costs is None else path.lane_costs[first:].copy()
        length = self._along.item(-1) - self._along.item(first)
        # Part of a shaped robot's step would no longer run along the mean of its two headings.
        if self.place.share and not settings.is_shaped:
            poses[0, :2] += self.place.share * (path.poses[self._next_pose, :2] - poses[0, :2])
            length = self.remaining
            if lane_costs is not None:
                lane_costs[:1] *= 1 - self.place.share
        behind = sum(index < first for index in path.via_indices)
        dropped = max(behind, len(path.via_indices) - via_count)
        return replace(
            path,
            poses=poses,
            length=length,
            via_indices=tuple(index - first for index in path.via_indices[dropped:]),
            via_offsets=path.via_offsets[dropped:],
            clear_from=max(path.clear_from - first, 0),
            escape_clearances=path.escape_clearances[first:],
            lane_costs=lane_costs,
            expanded=0,
            goal_index=0,
        )

    @property
    def _next_pose(self) -> int:
        return min(self.place.pose + 1, len(self._along) - 1)

    def _pose_after(self, pose: int, metres: float) -> int:
        return min(int(self._along.searchsorted(self._along[pose] + metres)), len(self._along) - 1)

    def _heading_error(self, robot: Stop, place: Progress) -> float:
        if len(robot) < 3:
            return 0.0
        return abs(wrap_angle(robot[2] - self.path.poses.item(place.pose, 2)))

    def _misfit(self, robot: Stop, place: Progress) -> float:
        return place.gap + METRES_PER_RADIAN * self._heading_error(robot, place)


def plan(query: Query, start: Stop, stops: Sequence[Stop], previous: Path | None) -> Path:
    """The rest of `previous` if it should be kept, and otherwise a new path."""
    purpose = purpose_of(query, stops)
    if previous is None or not _ends_alike(previous, stops):
        return _afresh(query, start, stops, purpose)

    if purpose == previous.purpose:
        purpose = previous.purpose  # by which the last search is known
    world = query.world
    in_use = PathInUse(previous)
    is_on_path = in_use.follow(start, world.settings)
    via_count = len(stops) - 1
    vias_ahead = len(in_use.vias_ahead if is_on_path else previous.via_indices)
    stops_ahead = stops[-1 - vias_ahead :]
    holds = (
        is_on_path
        and vias_ahead <= via_count  # or it would visit one that is no longer wanted
        and _has_same_rules(previous, purpose)
        and in_use.can_be_rejoined(world.layers, start)
    )
    if holds:
        rest = in_use.rest(world.settings, via_count)
        is_under_way = in_use.place.pose > 0
        return _better_of(query, start, stops_ahead, rest, purpose, is_under_way)
    return _afresh(query, start, stops_ahead, purpose)


def purpose_of(query: Query, stops: Sequence[Stop]) -> Purpose:
    lanes_id = query.lanes.id if query.lanes else None
    return Purpose(tuple(stops), query.goal_tolerance, query.world.settings, lanes_id)


def give_same_paths(one: Settings, other: Settings) -> bool:
    """If not, a route is planned afresh even though it is clear."""
    if one is other:
        return True
    return replace(one, **{name: getattr(other, name) for name in SEARCH_SETTINGS}) == other


def _ends_alike(previous: Path, stops: Sequence[Stop]) -> bool:
    """The caller may have dropped via points from the front."""
    return previous.purpose is not None and previous.purpose.stops[-len(stops) :] == tuple(stops)


def _has_same_rules(previous: Path, wanted: Purpose) -> bool:
    given = previous.purpose
    assert given is not None
    return (
        given.goal_tolerance == wanted.goal_tolerance
        and given.lanes_id == wanted.lanes_id
        and give_same_paths(given.settings, wanted.settings)
    )


def _afresh(query: Query, start: Stop, stops: Sequence[Stop], purpose: Purpose) -> Path:
    return _searched(query, pipeline.plan(query, start, stops), purpose)


def _searched(query: Query, path: Path, purpose: Purpose) -> Path:
    own = Purpose(*purpose)  # so that no other route passes for this one
    query.world.last_search = LastSearch(own, query.world.layers)
    return replace(path, purpose=own, expanded=query.deadline.expansions)


def _better_of(
    query: Query,
    start: Stop,
    stops: Sequence[Stop],
    rest: Path,
    purpose: Purpose,
    is_under_way: bool,
) -> Path:
    world = query.world
    cost = remaining_cost(world, rest, 0)
    if cost == math.inf:
        return _afresh(query, start, stops, purpose)
    if rest.purpose is not purpose:
        rest = replace(rest, purpose=purpose)
    cost_to_beat = cost - max(world.settings.replan_gain * cost, LEAST_GAIN)
    moved = _offsets(rest, len(stops))
    resolution = world.grid.resolution
    if moved <= resolution and is_unbeatable(query, [start, *stops], rest, cost, cost_to_beat):
        return rest
    try:
        if is_under_way and world.settings.is_shaped:
            new = _branching_off(query, rest, stops)
        else:
            new = pipeline.plan(query, start, stops)
    except PlanningCancelledError:
        raise
    except PlanningError:
        new = rest
    nearer = moved - _offsets(new, len(stops))
    if new is rest or nearer < -resolution:
        return replace(rest, expanded=query.deadline.expansions)
    if nearer > resolution:  # a stop that had to be moved may have its place back
        cost_to_beat = cost + OFFSET_COST * nearer
    new_cost = remaining_cost(world, new, 0)
    if new_cost < cost_to_beat:
        return _searched(query, new, purpose)
    world.last_search = LastSearch(purpose, world.layers, saving=cost - new_cost)
    return replace(rest, expanded=query.deadline.expansions)


def _branching_off(query: Query, rest: Path, stops: Sequence[Stop]) -> Path:
    """A moving body cannot take up a new course at once, so it leaves the old one further on."""
    steps = np.diff(rest.poses, axis=0)
    along = np.hypot(steps[:, 0], steps[:, 1]).cumsum()
    is_straight = abs(steps[:, 2]) < STRAIGHT
    forks = 1 + np.flatnonzero(is_straight & (along >= REJOIN_DISTANCE))
    forks = forks[forks >= rest.clear_from]
    if not len(forks) or any(index <= forks[0] for index in rest.via_indices[-len(stops) :]):
        return rest
    fork = forks.item(0)
    onward = pipeline.plan(query, tuple(rest.poses[fork].tolist()), stops)
    if onward.clear_from:
        return rest
    lane_costs = None
    if rest.lane_costs is not None and onward.lane_costs is not None:
        lane_costs = np.append(rest.lane_costs[:fork], onward.lane_costs)
    return replace(
        onward,
        poses=np.concatenate([rest.poses[:fork], onward.poses]),
        length=along.item(fork - 1) + onward.length,
        via_indices=tuple(fork + index for index in onward.via_indices),
        clear_from=rest.clear_from,
        escape_clearances=rest.escape_clearances,
        lane_costs=lane_costs,
    )


def _offsets(path: Path, stop_count: int) -> float:
    """How far its last stops were moved, in all."""
    return sum((*path.via_offsets, path.goal_offset)[-stop_count:])
