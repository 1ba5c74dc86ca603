"""The search for a goal's path, as it runs on the planning thread."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import (
    GoalBlockedError,
    NoPathError,
    PlanningCancelledError,
    PlanningError,
)
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.geometry import Point, Pose, Stop
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.hysteresis import better_of
from astar_planner.replanning.lookout import Doubts, first_obstruction, lookouts
from astar_planner.replanning.snapshot import Scene
from astar_planner.search.deadline import Cancelled
from astar_planner.search.grid import Exploration

LONG_DETOUR = 2.0  # metres; a way round that adds less is taken at once
CROWDED, SIDESTEP = 0.5, 0.4  # metres; with marks that near the goal, only this much is
MOST_LOOKOUTS = 8  # each takes a search; more find one that a long body can get to
EDGE_TOLERANCE = 1.0  # metres by which a stand-in for a goal beyond the map may move


class Rest(NamedTuple):
    """What was left of an earlier path."""

    path: Path
    first: int
    length: float


class Outcome(NamedTuple):
    path: Path
    is_long_detour: bool = False  # round live obstacles, which may soon be gone
    ends_short: bool = False  # at the map's edge or a lookout, on the way to a stop beyond it
    looks_at: Point | None = None  # the doubted mark that its last pose faces


@dataclass(frozen=True)
class Trip:
    scene: Scene
    start: Pose
    stops: tuple[Pose, ...]
    explorations: list[Exploration] | None  # filled for somebody who is looking

    def plan(
        self, planner: Planner, cancelled: Cancelled, earlier: Rest | None, doubts: Doubts
    ) -> Outcome:
        try:
            path = self._path(planner, cancelled)
        except PlanningCancelledError:
            raise
        except PlanningError as error:
            if look := self._look(planner, cancelled, doubts, math.inf):
                return look
            # People on the goal will leave. A costmap does not say which obstacles are people.
            if isinstance(error, GoalBlockedError) and (
                planner.settings.map_is_costmap or self._path_among(NO_POINTS, planner, cancelled)
            ):
                raise NoPathError(str(error)) from None
            raise
        is_long_detour = self._is_long_detour(planner, cancelled, path, earlier)
        if is_long_detour and (look := self._look(planner, cancelled, doubts, path.length)):
            return look
        return Outcome(path, is_long_detour, self._explores)

    def _look(
        self, planner: Planner, cancelled: Cancelled, doubts: Doubts, detour: float
    ) -> Outcome | None:
        """A path to a lookout, if only doubted marks close a way far shorter than `detour`."""
        hoped = self._path_among(doubts.trusted, planner, cancelled)
        if hoped is None or hoped.length > detour - LONG_DETOUR:
            return None
        if (obstruction := first_obstruction(hoped, doubts.doubted, self.scene)) is None:
            return None
        via = self.stops[: sum(index < obstruction.pose for index in hoped.via_indices)]
        poses = lookouts(self.scene, (self.start, *via)[-1], obstruction.mark, doubts)
        for pose in islice(poses, MOST_LOOKOUTS):
            path = replace(self, stops=(*via, pose))._path_or_none(planner, cancelled)
            if path is not None and path.length < detour:
                offset = math.dist(path.poses[-1, :2], self.stops[-1][:2])
                return Outcome(replace(path, goal_offset=offset), False, True, obstruction.mark)
        return None

    def improve(self, planner: Planner, cancelled: Cancelled, rest: Rest, gain: float) -> Outcome:
        path = better_of(
            planner, rest.path, rest.first, lambda: self._path(planner, cancelled), gain
        )
        return Outcome(path, ends_short=self._explores)

    @property
    def _stops_on_map(self) -> int:
        """How many there are before the first that lies beyond the edge."""
        grid = self.scene.grid
        on_map = [grid.contains(grid.cell_at(x, y)) for x, y, _ in self.stops]
        return [*on_map, False].index(False)

    @property
    def _explores(self) -> bool:
        return self.scene.settings.allow_unknown and self._stops_on_map < len(self.stops)

    def _path(self, planner: Planner, cancelled: Cancelled) -> Path:
        planner.update_obstacles(self.scene.obstacles)
        observer = None if self.explorations is None else self.explorations.append
        if not self._explores:
            *via, goal = self.stops
            return planner.plan(self.start, goal, via, cancelled=cancelled, observer=observer)
        via, beyond = list(self.stops[: self._stops_on_map]), self.stops[self._stops_on_map]
        edge = self._nearest_edge(planner, beyond)
        path = planner.plan(
            self.start,
            edge,
            via,
            goal_tolerance=EDGE_TOLERANCE,
            cancelled=cancelled,
            observer=observer,
        )
        return replace(path, goal_offset=math.dist(path.poses[-1, :2], beyond[:2]))

    def _nearest_edge(self, planner: Planner, stop: Pose) -> Stop:
        """The cell on the map's rim that is nearest a stop, of those that the robot can get to."""
        reachable = planner.reachable_from(self.start)
        if not reachable.any():  # planning says why
            return self.start
        reachable[1:-1, 1:-1] = False
        rows, cols = np.nonzero(reachable)
        if not len(rows):
            raise NoPathError("the goal is beyond the map's edge, and no way leads to that edge")
        x, y = planner.grid.to_world(cols + 0.5, rows + 0.5)
        nearest = np.hypot(x - stop[0], y - stop[1]).argmin()
        return x.item(nearest), y.item(nearest)

    def _is_long_detour(
        self, planner: Planner, cancelled: Cancelled, path: Path, earlier: Rest | None
    ) -> bool:
        scene = self.scene
        # People who stand on the goal show only their near side, so it seems open from behind.
        is_crowded = (np.hypot(*(scene.obstacles - self.stops[-1][:2]).T) < CROWDED).any()
        worth_a_wait = path.length - (SIDESTEP if is_crowded else LONG_DETOUR)
        if earlier is not None:
            if earlier.length >= worth_a_wait or is_valid(scene, earlier.path, earlier.first):
                return False
            without_marks = replace(scene, obstacles=NO_POINTS)
            is_live = scene.settings.map_is_costmap
            return is_live or is_valid(without_marks, earlier.path, earlier.first)
        if math.dist(self.start[:2], self.stops[-1][:2]) >= worth_a_wait:
            return False
        direct = self._path_among(NO_POINTS, planner, cancelled)
        return direct is not None and direct.length < worth_a_wait

    def _path_among(
        self, obstacles: WorldPoints, planner: Planner, cancelled: Cancelled
    ) -> Path | None:
        """The path if only those live obstacles were left. None if that is all, or with no path."""
        if len(obstacles) == len(self.scene.obstacles):
            return None
        scene = replace(self.scene, obstacles=obstacles)
        return replace(self, scene=scene, explorations=None)._path_or_none(planner, cancelled)

    def _path_or_none(self, planner: Planner, cancelled: Cancelled) -> Path | None:
        try:
            return self._path(planner, cancelled)
        except PlanningCancelledError:
            raise
        except PlanningError:
            return None
