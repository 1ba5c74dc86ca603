"""The life of one goal: when it needs a path, when that path is withdrawn, and how it ends."""

import math
from functools import partial

from astar_planner.errors import (
    InputError,
    MapChangedError,
    NoMapError,
    NoPathError,
    NoProgressError,
    PlanningError,
    StartBlockedError,
    TransformError,
)
from astar_planner.model.geometry import Pose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.arrival import Arrival, Headway
from astar_planner.replanning.goal import FramedPose, Goal, State, Status
from astar_planner.replanning.hysteresis import Route
from astar_planner.replanning.planning_thread import Job, Work
from astar_planner.replanning.snapshot import Snapshot
from astar_planner.replanning.trip import Outcome, Rest, Trip
from astar_planner.search.grid import Exploration

INPUT_WAIT = 10.0  # seconds that a new goal waits for the map and the robot's pose
GOAL_TRANSFORM_WAIT = 2.0  # and then for its own transform
SECONDS_BETWEEN_LOOKS = 0.5  # for a cheaper way
REST_PER_SEARCH = 5  # and so much longer after a slow search
NEAR_THE_EDGE = 0.3  # metres from the end of a path that stops short of its goal


class GoalTracker:
    """`watch` each snapshot; then run any `search` that it asks for, and pass it to `accept`."""

    def __init__(self, goal: Goal, now: float) -> None:
        self.goal, self.state = goal, State.WAITING
        self.error: Exception | None = None
        self.route: Route | None = None
        self._stops, self._frame, self._map_id = goal.stops, "", 0  # those not yet passed
        self._now, self._gives_up_at = now, now + INPUT_WAIT
        self._robot: Pose | None = None  # None while an input is missing
        self._rest: Rest | None = None  # of the last route, for as long as its stops hold
        self._ends_short, self._offset, self._vias = False, 0.0, 0
        self._tried: object = None
        self._searched_for: object = None
        self._looked_at: object = None
        self._next_look, self._detours_from = now, math.inf
        self._arrival, self._headway = Arrival(), Headway()

    @property
    def status(self) -> Status:
        remaining = self._rest.length if self._rest and self.state is not State.REACHED else 0.0
        return Status(self.goal, self.state, self.error, remaining, self._offset, len(self._stops))

    def finish(self, state: State, error: Exception | None = None) -> None:
        self.state, self.error, self.route = state, error, None

    def watch(self, snapshot: Snapshot) -> None:
        seconds, self._now, self._robot = snapshot.now - self._now, snapshot.now, None
        if not self.state.is_active:
            return
        try:
            if self._frame and snapshot.map_id != self._map_id:
                raise MapChangedError("another map was loaded: send a goal on that one")
            snapshot.usable_scene()
            robot = snapshot.robot()
            self._locate(snapshot)
            self._robot = robot
            if self.state is State.WAITING:
                self.error = None
            if self.route is not None:
                self._follow(snapshot, self.route, robot, seconds)
        except InputError as error:
            self._tried = None
            self._stop(error, snapshot)
        except (MapChangedError, NoProgressError, ValueError) as error:
            self.finish(State.FAILED, error)
        if self.route is None and self.error and self.state.is_active:
            self._give_up_if_due(snapshot, self.error)

    def search(self, snapshot: Snapshot, explorations: list[Exploration] | None) -> Work | None:
        """The search that is needed now, if any."""
        robot, scene = self._robot, snapshot.scene
        if robot is None or scene is None or not self.state.is_active:
            return None
        self._searched_for = self.route, self._stops
        trip = Trip(scene, robot, tuple(stop.pose for stop in self._stops), explorations)
        if self.route is None:
            heading = round(4 * robot[2]) * scene.settings.is_shaped
            attempt = (
                scene,
                scene.grid.cell_at(*robot[:2]),
                heading,
                self._now >= self._detours_from,
            )
            if attempt == self._tried:
                return None
            self._tried = attempt
            return partial(trip.plan, earlier=self._rest)
        if scene is self._looked_at or self._now < self._next_look or self._rest is None:
            return None
        return partial(trip.improve, rest=self._rest, gain=snapshot.settings.replan_gain)

    @property
    def wants_result(self) -> bool:
        """Of the search that it last asked for."""
        is_outdated = self._searched_for != (self.route, self._stops)
        return self.state.is_active and self._robot is not None and not is_outdated

    def accept(self, job: Job, snapshot: Snapshot) -> None:
        """Its result is as old as the job's scene, so it is checked against the newest."""
        assert job.scene is not None
        self._looked_at = job.scene
        if self.route is not None:
            self._next_look = self._now + max(SECONDS_BETWEEN_LOOKS, REST_PER_SEARCH * job.seconds)
        try:
            outcome: Outcome = job.future.result()
        except ValueError as error:
            self.finish(State.FAILED, error)
            return
        except PlanningError as error:
            if snapshot.scene and job.scene.grid is not snapshot.scene.grid:
                error = NoPathError(str(error))  # the newer map may have a place for the goal
            self._stop(error, snapshot)
            return
        if self._robot is None or (self.route and outcome.path is self.route.path):
            return
        if outcome.is_long_detour and self._waits_for_obstacle(snapshot):
            return
        if outcome.ends_short and outcome.path.length < NEAR_THE_EDGE and self.route is None:
            self._stop(NoPathError("the goal is beyond the map's edge, until it grows"), snapshot)
            return
        route = Route(outcome.path, job.scene)
        if route.holds(snapshot.usable_scene(), self._robot, snapshot.settings):
            self.state, self.error, self.route = State.FOLLOWING, None, route
            self._rest = Rest(route.path, route.place.pose, route.remaining)
            self._ends_short, self._offset = outcome.ends_short, route.path.goal_offset
            self._vias, self._detours_from = len(route.path.via_indices), math.inf
        self._tried = None

    def _locate(self, snapshot: Snapshot) -> None:
        """Stops go through the latest transform once, and again only if the map's frame changes."""
        if self._frame == snapshot.frame:
            return
        self.route = self._rest = self._tried = None
        if self.state is State.WAITING:
            self._gives_up_at = min(self._gives_up_at, self._now + GOAL_TRANSFORM_WAIT)
        poses = [snapshot.in_map_frame(*stop) for stop in self._stops]
        self._stops = tuple(FramedPose(pose, snapshot.frame) for pose in poses)
        self._frame, self._map_id = snapshot.frame, snapshot.map_id

    def _follow(self, snapshot: Snapshot, route: Route, robot: Pose, seconds: float) -> None:
        settings, before = snapshot.settings, route.remaining
        holds = route.holds(snapshot.usable_scene(), robot, settings)
        has_strayed = route.place.gap > settings.stray_distance
        if not has_strayed:
            passed, self._vias = self._vias - len(route.vias_ahead), len(route.vias_ahead)
            self._stops = self._stops[passed:]
        self._rest = Rest(route.path, route.place.pose, route.remaining)
        x, y, yaw = route.path.poses[-1].tolist()
        if self._ends_short:
            holds &= route.remaining >= NEAR_THE_EDGE / 2
        elif not self._vias and self._has_arrived(robot, (x, y, yaw), route, settings):
            return
        if not (holds and route.can_be_rejoined(robot)):
            self.route = None
        gained = 0.0 if has_strayed else before - route.remaining
        can_move = settings.start_source != "initialpose"
        if can_move and self._headway.has_stalled(gained, seconds, settings.patience):
            raise NoProgressError(
                f"the robot has made no progress for patience {settings.patience:g} s: "
                "check that a controller follows the plan"
            )

    def _has_arrived(self, robot: Pose, end: Pose, route: Route, settings: NodeSettings) -> bool:
        has_arrived = self._arrival.has_arrived(robot, end, route.remaining, settings)
        if settled_at := self._arrival.settled_at:
            goal, self._offset = self._stops[-1], math.dist(robot[:2], settled_at[:2])
            is_off = math.dist(robot[:2], goal.pose[:2]) > settings.arrival_distance
            if is_off and not settings.minimum_turning_radius:  # so it turns where it stands
                self._stops, self.route = (goal._replace(pose=(*robot[:2], end[2])),), None
        if has_arrived:
            self.finish(State.REACHED)
        return has_arrived

    def _waits_for_obstacle(self, snapshot: Snapshot) -> bool:
        wait = snapshot.settings.detour_wait
        self._detours_from = min(self._detours_from, self._now + wait)
        if self._now >= self._detours_from:
            return False
        self._stop(
            NoPathError(f"an obstacle is in the way: going round after detour_wait {wait:g} s"),
            snapshot,
        )
        self._gives_up_at = max(self._gives_up_at, self._detours_from + 1)
        return True

    def _stop(self, error: PlanningError, snapshot: Snapshot) -> None:
        self.route, self.error = None, error
        if self.state is State.WAITING and not isinstance(error, NoPathError | StartBlockedError):
            if not isinstance(error, InputError):  # the goal itself is at fault
                self.finish(State.FAILED, error)
        elif self.state is not State.BLOCKED:
            self.state, self._gives_up_at = State.BLOCKED, self._now + snapshot.settings.patience

    def _give_up_if_due(self, snapshot: Snapshot, error: Exception) -> None:
        if self._now < self._gives_up_at:
            return
        if self.state is State.WAITING and not isinstance(error, NoMapError | TransformError):
            self.state, self._gives_up_at = State.BLOCKED, self._now + snapshot.settings.patience
        else:
            self.finish(State.FAILED, type(error)(f"gave up waiting: {error}"))
