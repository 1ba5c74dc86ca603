"""When a route that is still valid should be kept. Near-equal routes must not alternate."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from astar_planner.errors import PlanningTimeoutError
from astar_planner.model.geometry import Pose
from astar_planner.model.path import Path
from astar_planner.node_settings import ReplanSettings
from astar_planner.planning.planner import Planner

LEAST_GAIN = 0.25  # metres of open floor; less is never worth a new route
SAME_PLACE = 0.1  # metres; two passes of a path this close are told apart by their order


def progress(path: Path, robot: Sequence[float], first: int = 0) -> tuple[int, float]:
    """The index of the pose from `first` on that the robot is at, and its distance to the path."""
    offsets = path.poses[first:, :2] - robot[:2]
    gaps = np.hypot(offsets[:, 0], offsets[:, 1])
    near = gaps <= gaps.min() + SAME_PLACE
    begin = int(near.argmax())
    end = begin + (int(near[begin:].argmin()) or len(gaps))
    nearest = begin + int(gaps[begin:end].argmin())
    gap = gaps.item(nearest)
    for index in range(max(nearest - 1, 0), min(nearest + 1, len(gaps) - 1)):
        step = offsets[index + 1] - offsets[index]
        share = -(offsets[index] @ step) / max(step @ step, 1e-18)
        if 0 < share < 1:  # the robot is beside this step, which is therefore not behind it yet
            return first + index, math.hypot(*(offsets[index] + share * step))
    return first + nearest, gap


def is_clearly_better(planner: Planner, new: Path, old: Path, first: int, gain: float) -> bool:
    """Than the rest of `old`, from pose `first` on."""
    if new.goal_offset < old.goal_offset - planner.grid.resolution:
        return True
    new_cost = planner.remaining_cost(new) * planner.off_lane_factor(new)
    old_cost = planner.remaining_cost(old, first) * planner.off_lane_factor(old, first)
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
        nearest, gap = progress(self._path, start)
        if gap > settings.stray_distance:
            return None
        return planner.rejoin(self._path, start[:2], nearest, len(stops) - 1)
