"""The one rule for keeping a route: while it holds, only a clearly better one replaces it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from astar_planner.errors import PlanningCancelledError, PlanningError
from astar_planner.model.geometry import Pose
from astar_planner.model.path import Path
from astar_planner.model.progress import Progress, progress
from astar_planner.node_settings import ReplanSettings
from astar_planner.planning.planner import Planner
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.snapshot import Scene

LEAST_GAIN = 0.25  # metres of open floor; less is never worth a new route
TRACKING_ERROR = 0.1  # metres; from further off, the way back to the path is checked
REJOIN_DISTANCE = 0.5  # metres along a path within which a robot beside it gets back on
PAST_A_WAYPOINT = 1.0  # metres; a robot that turns up further on than this has skipped it


class Route:
    """A path in use, and the robot's place on it."""

    def __init__(self, path: Path, scene: Scene) -> None:
        self.path, self.place, self._checked_on = path, Progress(), scene
        self._along = np.append(0.0, np.hypot(*np.diff(path.poses[:, :2], axis=0).T).cumsum())

    @property
    def remaining(self) -> float:
        """Metres from the robot's place to the end."""
        pose, share, _ = self.place
        here, ahead = self._along[[pose, min(pose + 1, len(self._along) - 1)]].tolist()
        return self._along.item(-1) - here - share * (ahead - here)

    @property
    def vias_ahead(self) -> tuple[int, ...]:
        reached = self._pose_after(self.place.pose, TRACKING_ERROR, "right") - 1
        return tuple(index for index in self.path.via_indices if index > reached)

    def holds(self, scene: Scene, robot: Pose, settings: ReplanSettings) -> bool:
        """Follows the robot. False if it has strayed, the rules changed or the rest is blocked."""
        vias, old = self.vias_ahead, self._checked_on
        end = self._pose_after(vias[0], PAST_A_WAYPOINT) + 1 if vias else None
        stray = settings.stray_distance
        self.place = progress(self.path.poses[:end], robot, self.place.pose, stray)
        if self.place.gap > stray or not same_rules(scene, old):
            return False
        if scene is not old and not is_valid(scene, self.path, self.place.pose):
            return False
        self._checked_on = scene
        return True

    def can_be_rejoined(self, robot: Pose) -> bool:
        """Whether a controller that steers straight back onto the path stays clear."""
        if self.place.gap <= TRACKING_ERROR:
            return True
        poses, at = self.path.poses, self.place.pose
        ahead = min(self._pose_after(at, REJOIN_DISTANCE), len(poses) - 1)
        return is_valid(self._checked_on, Path(np.array([poses[at], robot, poses[ahead]]), 0.0))

    def rejoined(self, planner: Planner, start: Pose, via_count: int) -> Path | None:
        """The rest, from `start` itself and with the last `via_count` via points, if it can be."""
        path, at = self.path, self.place.pose
        dropped = len(path.via_indices) - via_count
        via = path.via_indices[dropped:]
        ahead = self._pose_after(at, REJOIN_DISTANCE + planner.settings.minimum_turning_radius)
        merge = min(max(ahead, path.clear_from), *via[:1], len(path.poses) - 1)
        if merge < at or any(index > at for index in path.via_indices[:dropped]):
            return None  # it would skip a via point, or visit one that is no longer wanted
        try:
            link = planner.plan(start, path.poses[merge], goal_tolerance=0)
        except PlanningError:
            return None
        lane_costs = None
        if link.lane_costs is not None and path.lane_costs is not None:
            lane_costs = np.append(link.lane_costs, path.lane_costs[merge:])
        return replace(
            link,
            poses=np.concatenate([link.poses[:-1], path.poses[merge:]]),
            length=link.length + self._along.item(-1) - self._along.item(merge),
            goal_offset=path.goal_offset,
            via_indices=tuple(index + len(link.poses) - 1 - merge for index in via),
            via_offsets=path.via_offsets[dropped:],
            lane_costs=lane_costs,
        )

    def _pose_after(self, pose: int, metres: float, side: Literal["left", "right"] = "left") -> int:
        return int(self._along.searchsorted(self._along[pose] + metres, side))


def same_rules(one: Scene, other: Scene) -> bool:
    """If not, a route is planned afresh even though it is clear."""
    return one.route_graph is other.route_graph and one.settings == other.settings


def better_of(
    planner: Planner, old: Path, first: int, plan: Callable[[], Path], gain: float
) -> Path:
    """`old`, unless what `plan` gives is clearly better than its rest, from pose `first` on."""
    try:
        new = plan()
    except PlanningCancelledError:
        raise
    except PlanningError:
        return old
    offsets = zip(
        (new.goal_offset, *new.via_offsets[::-1]),
        (old.goal_offset, *old.via_offsets[::-1]),
        strict=False,
    )
    if sum(was - now for now, was in offsets) > planner.grid.resolution:
        return new  # a stop that had to be moved has its place back
    cost = planner.remaining_cost(old, first)
    worthwhile = cost - max(gain * cost, LEAST_GAIN) if math.isfinite(cost) else cost
    return new if planner.remaining_cost(new) < worthwhile else old


class RouteKeeper:
    """That rule for a client that asks for the same goal again and again, as Nav2 does."""

    def __init__(self) -> None:
        self._stops: Sequence[Pose] = ()
        self._route: Route | None = None

    def route(
        self,
        planner: Planner,
        scene: Scene,
        start: Pose,
        stops: Sequence[Pose],
        settings: ReplanSettings,
        plan: Callable[[], Path],
    ) -> Path:
        kept, route = None, self._route
        # The client may have dropped via points that the robot has passed.
        if route and self._stops[-len(stops) :] == stops and route.holds(scene, start, settings):
            has_moved = any(route.place) or planner.settings.is_shaped
            is_as_before = not has_moved and len(stops) == len(self._stops)
            kept = route.path if is_as_before else route.rejoined(planner, start, len(stops) - 1)
        path = better_of(planner, kept, 0, plan, settings.replan_gain) if kept else plan()
        self._stops, self._route = stops, Route(path, scene)
        return path
