"""The search for a goal's path, as it runs on the planning thread."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    NoPathError,
    PlanningCancelledError,
    PlanningError,
)
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.geometry import Point, Pose, Stop
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.lookout import Doubts, first_obstruction, lookouts
from astar_planner.replanning.planning_thread import Context
from astar_planner.replanning.sensing.snapshot import Scene
from astar_planner.search.grid import Exploration

LONG_DETOUR = 2.0  # metres; a way round that adds less is taken at once
CROWDED = 0.5  # metres; marks this near the goal may be people who stand on it
SIDESTEP = 0.4  # metres; a way round those that adds more would only lead to their backs
MOST_LOOKOUTS = 8  # each takes a search; more find one that a long body can get to
EDGE_TOLERANCE = 1.0  # metres by which a stand-in for a goal beyond the map may move
UNREACHABLE = GoalBlockedError, GoalOutsideMapError, NoPathError


class Outcome(NamedTuple):
    path: Path
    shortfall: float = 0.0  # metres on to the next stop, if it ends at the map's edge or a lookout
    looks_at: Point | None = None  # the doubted mark that its last pose faces
    is_long_detour: bool = False  # round live obstacles, which may soon be gone
    skipped: tuple[tuple[int, PlanningError], ...] = ()  # indices into the stops, and why


@dataclass(frozen=True)
class GoalSearch:
    scene: Scene
    start: Pose
    stops: tuple[Stop, ...]
    explorations: list[Exploration] | None  # filled for somebody who is looking
    may_skip: bool = False

    def plan(self, context: Context, withdrawn: Path | None, doubts: Doubts) -> Outcome:
        """`withdrawn` is what was left of the path before."""
        try:
            outcome = self._search(context)
        except PlanningCancelledError:
            raise
        except PlanningError as error:
            if look := self._look(context, doubts, detour=math.inf):
                return look
            if self.may_skip and (onward := self._skip_waypoints(context, error)):
                return onward
            if isinstance(error, GoalBlockedError) and self._may_open(context):
                raise NoPathError(str(error), error.place) from None
            raise
        if not self._is_long_detour(outcome.path, withdrawn, context):
            return outcome
        look = self._look(context, doubts, detour=outcome.path.length)
        return look or outcome._replace(is_long_detour=True)

    def improve(self, context: Context, rest: Path) -> Outcome | None:
        """None if the robot should keep to `rest`, which is what is left of its path."""
        outcome = self._search(context, previous=rest)
        ahead = outcome.path.poses[1:]
        is_kept = np.array_equal(ahead, rest.poses[len(rest.poses) - len(ahead) :])
        return None if is_kept else outcome

    def _search(self, context: Context, previous: Path | None = None) -> Outcome:
        planner = context.planner_for(self.scene)
        grid = self.scene.grid
        off_map = [not grid.contains(grid.cell_at(*stop[:2])) for stop in self.stops]
        stops: list[Stop] = list(self.stops)
        beyond = None
        if self.scene.settings.allow_unknown and any(off_map):
            first = off_map.index(True)
            beyond = self.stops[first]
            stops[first:] = [self._nearest_edge(planner, beyond)]
        path = planner.plan(
            self.start,
            stops[-1],
            stops[:-1],
            previous=previous,
            goal_tolerance=EDGE_TOLERANCE if beyond else None,
            cancelled=context.cancelled,
            observer=None if self.explorations is None else self.explorations.append,
        )
        return Outcome(path, math.dist(path.poses[-1, :2], beyond[:2]) if beyond else 0.0)

    def _skip_waypoints(self, context: Context, error: PlanningError) -> Outcome | None:
        """None unless the goal can then be reached, so a robot that is shut in loses none."""
        kept = list(range(len(self.stops)))
        skipped = []
        while isinstance(error, UNREACHABLE) and 0 < error.leg < len(kept):
            skipped.append((kept.pop(error.leg - 1), error))
            try:
                outcome = replace(self, stops=tuple(self.stops[i] for i in kept))._search(context)
            except UNREACHABLE as next_error:
                error = next_error
            else:
                return outcome._replace(
                    skipped=tuple(skipped), is_long_detour=self._may_open(context)
                )
        return None

    def _may_open(self, context: Context) -> bool:
        """Whether people may be all that is in the way. A costmap does not say which they are."""
        return self.scene.settings.map_is_costmap or bool(self._path_among(NO_POINTS, context))

    def _nearest_edge(self, planner: Planner, stop: Stop) -> Stop:
        """The cell on the map's rim that is nearest a stop, of those that the robot can get to."""
        reachable = planner.reachable_from(self.start)
        if not reachable.any():  # planning says why
            return self.start
        reachable[1:-1, 1:-1] = False
        rows, cols = np.nonzero(reachable)
        if not len(rows):
            words = "the goal is beyond the map's edge, and no way leads to that edge"
            raise NoPathError(words, (stop[0], stop[1]))
        x, y = planner.grid.to_world(cols + 0.5, rows + 0.5)
        nearest = np.hypot(x - stop[0], y - stop[1]).argmin()
        return x.item(nearest), y.item(nearest)

    def _is_long_detour(self, path: Path, withdrawn: Path | None, context: Context) -> bool:
        scene = self.scene
        is_crowded = (np.hypot(*(scene.obstacles - self.stops[-1][:2]).T) < CROWDED).any()
        worth_a_wait = path.length - (SIDESTEP if is_crowded else LONG_DETOUR)
        if withdrawn is not None:
            if withdrawn.length >= worth_a_wait or is_valid(scene, withdrawn):
                return False
            without_marks = replace(scene, obstacles=NO_POINTS)
            return scene.settings.map_is_costmap or is_valid(without_marks, withdrawn)
        if math.dist(self.start[:2], self.stops[-1][:2]) >= worth_a_wait:
            return False
        direct = self._path_among(NO_POINTS, context)
        return direct is not None and direct.length < worth_a_wait

    def _look(self, context: Context, doubts: Doubts, detour: float) -> Outcome | None:
        """A path to a lookout, if only doubted marks close a way far shorter than `detour`."""
        hoped = self._path_among(doubts.trusted, context)
        if hoped is None or hoped.length > detour - LONG_DETOUR:
            return None
        if (obstruction := first_obstruction(hoped, doubts.doubted, self.scene)) is None:
            return None
        via = self.stops[: sum(index < obstruction.pose for index in hoped.via_indices)]
        poses = lookouts(self.scene, via[-1] if via else self.start, obstruction.mark, doubts)
        for pose in islice(poses, MOST_LOOKOUTS):
            path = replace(self, stops=(*via, pose))._path_or_none(context)
            if path is not None and path.length < detour:
                shortfall = math.dist(path.poses[-1, :2], self.stops[-1][:2])
                return Outcome(path, shortfall, looks_at=obstruction.mark)
        return None

    def _path_among(self, obstacles: WorldPoints, context: Context) -> Path | None:
        """The path if only those live obstacles were left. None if that is all, or with no path."""
        if len(obstacles) == len(self.scene.obstacles):
            return None
        scene = replace(self.scene, obstacles=obstacles)
        return replace(self, scene=scene, explorations=None)._path_or_none(context)

    def _path_or_none(self, context: Context) -> Path | None:
        try:
            return self._search(context).path
        except PlanningCancelledError:
            raise
        except PlanningError:
            return None
