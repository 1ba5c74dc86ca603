"""When a route that is still valid should be kept. Near-equal routes must not alternate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from astar_planner.errors import PlanningError, PlanningTimeoutError
from astar_planner.model.geometry import Pose
from astar_planner.model.path import Path
from astar_planner.model.progress import progress
from astar_planner.node_settings import ReplanSettings
from astar_planner.planning.planner import Planner

LEAST_GAIN = 0.25  # metres of open floor; less is never worth a new route
REJOIN_DISTANCE = 0.5  # metres along a path within which a robot beside it gets back on


def way_back(path: Path, robot: Sequence[float], at: int) -> Path:
    return Path(np.array([path.poses[at], robot, path.poses[_rejoining_pose(path, at)]]), 0.0)


def _rejoining_pose(path: Path, at: int) -> int:
    spacing = path.length / max(len(path.poses) - 1, 1)
    return min(at + math.ceil(REJOIN_DISTANCE / max(spacing, 1e-9)), len(path.poses) - 1)


def rejoined(planner: Planner, path: Path, start: Pose, at: int, via_left: int) -> Path | None:
    """From a `start` beside pose `at`, with the last `via_left` via points. None if it can't."""
    dropped = len(path.via_indices) - via_left
    via = path.via_indices[dropped:]
    merge = min((max(_rejoining_pose(path, at), path.clear_from), *via[:1]))
    if merge < at or any(index > at for index in path.via_indices[:dropped]):
        return None  # it would skip a via point, or visit one that is no longer wanted
    try:
        link = planner.plan(start, path.poses[merge], goal_tolerance=0)
    except PlanningError:
        return None
    poses, shift = (
        np.concatenate([link.poses[:-1], path.poses[merge:]]),
        len(link.poses) - 1 - merge,
    )
    lane_costs = None
    if link.lane_costs is not None and path.lane_costs is not None:
        lane_costs = np.append(link.lane_costs, path.lane_costs[merge:])
    return replace(
        link,
        poses=poses,
        length=float(np.hypot(*np.diff(poses[:, :2], axis=0).T).sum()),
        goal_offset=path.goal_offset,
        via_indices=tuple(index + shift for index in via),
        via_offsets=path.via_offsets[dropped:],
        lane_costs=lane_costs,
    )


def is_clearly_better(planner: Planner, new: Path, old: Path, first: int, gain: float) -> bool:
    """Than the rest of `old`, from pose `first` on."""
    if new.goal_offset < old.goal_offset - planner.grid.resolution:
        return True
    new_cost = planner.remaining_cost(new)
    old_cost = planner.remaining_cost(old, first)
    return new_cost < old_cost - max(gain * old_cost, LEAST_GAIN)


class Rules:
    """What a route was planned under. If that changes, it is planned afresh even if it is clear."""

    def __init__(self, planner: Planner) -> None:
        self._basis, self._keepout = self._basis_of(planner), planner.keepout

    def still_hold(self, planner: Planner, path: Path, first: int) -> bool:
        # Zones are checked like walls, except on a way out, which may lead through one.
        are_zones_covered = first >= path.clear_from or planner.keepout is self._keepout
        return are_zones_covered and self._basis == self._basis_of(planner)

    @staticmethod
    def _basis_of(planner: Planner) -> object:
        return id(planner), planner.settings, planner.route_graph


class RouteKeeper:
    """For a client that asks for the same goal again and again, as Nav2 does."""

    def __init__(self) -> None:
        self._stops: Sequence[Pose] = ()
        self._path: Path | None = None
        self._rules: Rules | None = None

    def route(
        self,
        planner: Planner,
        start: Pose,
        stops: Sequence[Pose],
        settings: ReplanSettings,
        plan: Callable[[], Path],
    ) -> Path:
        """The rest of the last route if that will do, else what `plan` gives."""
        path = self._rest(planner, start, stops, settings)
        if path is None or planner.remaining_cost(path) == math.inf:
            path = plan()
        else:
            try:
                if is_clearly_better(planner, fresh := plan(), path, 0, settings.replan_gain):
                    path = fresh
            except PlanningTimeoutError:
                pass
        self._stops, self._path, self._rules = stops, path, Rules(planner)
        return path

    def _rest(
        self, planner: Planner, start: Pose, stops: Sequence[Pose], settings: ReplanSettings
    ) -> Path | None:
        if not (self._path and self._rules and self._rules.still_hold(planner, self._path, 0)):
            return None
        # The client may have dropped via points that the robot has passed.
        if self._stops[-len(stops) :] != stops:
            return None
        if start[:2] == tuple(self._path.poses[0, :2]) and len(stops) == len(self._stops):
            return self._path
        nearest, _, gap = progress(self._path.poses, start)
        if gap > settings.stray_distance:
            return None
        return rejoined(planner, self._path, start, nearest, len(stops) - 1)
