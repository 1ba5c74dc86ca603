"""Keeps a valid path to the active goal, or none, while the world changes."""

import math
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Protocol

import numpy as np

from astar_planner.errors import (
    NoMapError,
    NoPathError,
    PlanningCancelledError,
    PlanningError,
    StartBlockedError,
    TransformError,
)
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.path import Path
from astar_planner.model.progress import progress
from astar_planner.node_settings import ReplanSettings
from astar_planner.planning.planner import Planner
from astar_planner.replanning.hysteresis import Rules, is_clearly_better, way_back

INPUT_WAIT = 10.0  # seconds that a new goal waits for the map and the robot's pose
GOAL_TRANSFORM_WAIT = 2.0  # and then for its own transform
TRACKING_ERROR = 0.1  # metres; from further off, the way back to the path is checked
SECONDS_BETWEEN_LOOKS = 0.5  # for a cheaper way
REST_PER_SEARCH = 5  # and so much longer after a slow search


class State(Enum):
    IDLE = "idle"
    WAITING = "waiting"
    FOLLOWING = "following"
    BLOCKED = "blocked"
    REACHED = "reached"
    FAILED = "failed"


class Situation(Protocol):
    """The navigator's view of the world. Each method raises a PlanningError if it has no answer."""

    search_seconds: float  # how long the last plan took

    def planner(self) -> Planner: ...

    def robot(self) -> Pose: ...

    def plan(self, start: Pose, goal: Pose) -> Path: ...


class Navigator:
    """After each `step`, `path` is what the robot should follow, and `problem` why it is None.

    `progress` is the index of the pose that the robot has got to.
    """

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self.progress = self._looked_at = 0
        self._rules: Rules | None = None
        self.finish(State.IDLE)

    @property
    def is_active(self) -> bool:
        return self.state in (State.WAITING, State.FOLLOWING, State.BLOCKED)

    def set_goal(self, locate_goal: Callable[[], Pose], now: float) -> None:
        """`locate_goal` gives it in the map's frame, and is not asked again once it has."""
        self.finish(State.WAITING)
        self._locate_goal = locate_goal
        self._gives_up_at = now + INPUT_WAIT
        self._next_look = now

    def finish(self, state: State, problem: str = "") -> None:
        self.state, self.problem = state, problem
        self.path: Path | None = None
        self._goal: Pose | None = None
        self._tried: object = None

    def change_frame(self, into_new_frame: Callable[[Pose], Pose], now: float) -> None:
        """The map is in another frame now, so the goal and path mean nothing as they stand."""
        if self.is_active:
            goal = self._goal
            self.set_goal(partial(into_new_frame, goal) if goal else self._locate_goal, now)

    def step(self, now: float, settings: ReplanSettings) -> None:
        if not self.is_active:
            return
        try:
            planner, robot = self._situation.planner(), self._situation.robot()
            if self._goal is None:
                self._gives_up_at = min(self._gives_up_at, now + GOAL_TRANSFORM_WAIT)
                self._goal = self._locate_goal()
            if self.path is None:
                self._try_to_start(planner, robot, self._goal)
            else:
                self._watch(planner, robot, self._goal, self.path, now, settings)
        except PlanningCancelledError:
            self._tried = None
        except ValueError as error:
            self.finish(State.FAILED, str(error))
        except PlanningError as error:
            self._stop(error, now, settings)
        if self.state in (State.WAITING, State.BLOCKED) and now >= self._gives_up_at:
            self.finish(State.FAILED, f"gave up waiting: {self.problem}")

    def _stop(self, error: PlanningError, now: float, settings: ReplanSettings) -> None:
        self.path, self.problem = None, str(error)
        lacks_input = isinstance(error, NoMapError | TransformError)
        if lacks_input:
            self._tried = None
        if self.state is State.WAITING and not isinstance(error, NoPathError | StartBlockedError):
            if not lacks_input:  # the goal itself is at fault
                self.finish(State.FAILED, self.problem)
        elif self.state is not State.BLOCKED:
            self.state, self._gives_up_at = State.BLOCKED, now + settings.patience

    def _try_to_start(self, planner: Planner, robot: Pose, goal: Pose) -> None:
        attempt = planner, planner.revision, planner.grid.cell_at(*robot[:2])
        if attempt != self._tried:
            self._tried = attempt
            self._follow(planner, self._situation.plan(robot, goal))

    def _watch(
        self,
        planner: Planner,
        robot: Pose,
        goal: Pose,
        path: Path,
        now: float,
        settings: ReplanSettings,
    ) -> None:
        if _has_arrived(robot, path, settings):
            self.finish(State.REACHED)
            return
        self.progress, _, gap = progress(path.poses, robot, self.progress)
        has_strayed = gap > settings.stray_distance or (
            gap > TRACKING_ERROR
            and planner.remaining_cost(way_back(path, robot, self.progress)) == math.inf
        )
        rules_hold = self._rules and self._rules.still_hold(planner, path, self.progress)
        must_replan = has_strayed or not rules_hold
        if not must_replan and planner.revision == self._looked_at:
            return
        if must_replan or planner.remaining_cost(path, self.progress) == math.inf:
            self.path = None
            fresh = self._situation.plan(robot, goal)
            is_same = np.array_equal(fresh.poses, path.poses) and fresh.lane_costs is None
            self._follow(planner, path if is_same else fresh)
        elif now >= self._next_look:
            self._looked_at = planner.revision
            self._look_for_better(planner, robot, goal, path, settings.replan_gain)
            rest = REST_PER_SEARCH * self._situation.search_seconds
            self._next_look = now + max(SECONDS_BETWEEN_LOOKS, rest)

    def _look_for_better(
        self, planner: Planner, robot: Pose, goal: Pose, path: Path, gain: float
    ) -> None:
        try:
            fresh = self._situation.plan(robot, goal)
        except PlanningError:
            return  # the path in hand is still good
        if is_clearly_better(planner, fresh, path, self.progress, gain):
            self._follow(planner, fresh)

    def _follow(self, planner: Planner, path: Path) -> None:
        self.state, self.path, self.problem = State.FOLLOWING, path, ""
        self.progress, self._tried = 0, None
        self._rules, self._looked_at = Rules(planner), planner.revision


def _has_arrived(robot: Pose, path: Path, settings: ReplanSettings) -> bool:
    x, y, yaw = path.poses[-1].tolist()
    near = math.dist(robot[:2], (x, y)) <= settings.arrival_distance
    return near and abs(wrap_angle(robot[2] - yaw)) <= settings.arrival_angle
