"""The life of one goal: when it needs a path, when that path is withdrawn, and how it ends."""

import math
from collections import defaultdict
from functools import partial

from astar_planner.errors import (
    InputError,
    MapChangedError,
    NoMapError,
    NoPathError,
    NoProgressError,
    PlanningError,
    PlanningTimeoutError,
    StartBlockedError,
    TransformError,
)
from astar_planner.model.geometry import Point, Pose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.arrival import Arrival, Headway
from astar_planner.replanning.goal import FramedPose, Goal, State, Status
from astar_planner.replanning.hysteresis import Route
from astar_planner.replanning.lookout import Looks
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
        self._robot: Pose | None = None  # None while an input is missing
        self._rest: Rest | None = None  # of the last route
        self._ends_short, self._offset, self._vias = False, 0.0, 0
        self._arrival, self._headway = Arrival(), Headway()
        self._asked_at = self._now = self._next_look = now
        self._waited: defaultdict[str, float] = defaultdict(float)  # by cause, with no path
        self._looks = Looks()
        self._looks_at: Point | None = None
        self._retry_at = math.inf
        self._detours_from = math.inf
        self._tried: object = None
        self._searched_for: object = None
        self._looked_at: object = None

    @property
    def status(self) -> Status:
        remaining = self._rest.length if self._rest and self.state is not State.REACHED else 0.0
        return Status(self.goal, self.state, self.error, remaining, self._offset, len(self._stops))

    @property
    def wants_result(self) -> bool:
        """Of the search that it last asked for."""
        is_outdated = self._searched_for != (self.route, self._stops)
        return self.state.is_active and self._robot is not None and not is_outdated

    def finish(self, state: State, error: Exception | None = None) -> None:
        self.state, self.error, self.route = state, error, None

    def watch(self, snapshot: Snapshot) -> None:
        seconds, self._now, self._robot = snapshot.now - self._now, snapshot.now, None
        if not self.state.is_active:
            return
        robot = None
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
            self._stop(error)
        except (MapChangedError, NoProgressError, ValueError) as error:
            self.finish(State.FAILED, error)
        if self.error and self.state.is_active:
            self._wait(self.error, seconds, snapshot.settings, has_robot=robot is not None)

    def search(self, snapshot: Snapshot, explorations: list[Exploration] | None) -> Work | None:
        """The search that is needed now, if any."""
        robot, scene, stand_in = self._robot, snapshot.scene, self._arrival.stand_in
        if robot is None or scene is None or not self.state.is_active:
            return None
        if not snapshot.is_current_for(self._asked_at):
            return None
        self._searched_for = self.route, self._stops
        stops = (stand_in,) if stand_in else tuple(stop.pose for stop in self._stops)
        trip = Trip(scene, robot, stops, explorations)
        if self.route is None:
            place = scene.grid.cell_at(*robot[:2]), round(4 * robot[2]) * scene.settings.is_shaped
            doubts = self._looks.doubts(snapshot)
            attempt = scene, place, self._now >= self._detours_from, len(doubts.doubted)
            if self._now >= self._retry_at:
                self._tried = None
                self._retry_at = math.inf
            is_new, self._tried = attempt != self._tried, attempt
            return partial(trip.plan, earlier=self._rest, doubts=doubts) if is_new else None
        if self._looks_at is not None:
            return None
        if scene is self._looked_at or self._now < self._next_look or self._rest is None:
            return None
        return partial(trip.improve, rest=self._rest, gain=snapshot.settings.replan_gain)

    def accept(self, job: Job, snapshot: Snapshot) -> None:
        """Its result is as old as the job's scene, so it is checked against the newest."""
        scene, self._looked_at = snapshot.usable_scene(), job.scene
        assert job.scene is not None
        if self.route is not None:
            self._next_look = self._now + max(SECONDS_BETWEEN_LOOKS, REST_PER_SEARCH * job.seconds)
        try:
            outcome: Outcome = job.future.result()
            self._refuse_if_premature(outcome, snapshot.settings.detour_wait)
        except ValueError as error:
            return self.finish(State.FAILED, error)
        except PlanningError as error:
            if isinstance(error, PlanningTimeoutError):
                self._retry_at = self._now + SECONDS_BETWEEN_LOOKS
            # A newer map may have a place for the goal.
            return self._stop(error if job.scene.grid is scene.grid else NoPathError(str(error)))
        if self.route and outcome.path is self.route.path:
            return None
        route, self._tried = Route(outcome.path, job.scene), None
        if self._robot and route.holds(scene, self._robot, snapshot.settings):
            self.state, self.error, self.route = State.FOLLOWING, None, route
            self._rest = Rest(route.path, route.place.pose, route.remaining)
            self._ends_short, self._vias = outcome.ends_short, len(route.path.via_indices)
            self._offset = self._offset if self._arrival.is_settled else route.path.goal_offset
            self._looks_at = outcome.looks_at
            self._waited.clear()
            self._detours_from = math.inf
        return None

    def _locate(self, snapshot: Snapshot) -> None:
        """Stops go through the latest transform once, and again only if the map's frame changes."""
        if self._frame != snapshot.frame:
            self.route = self._rest = self._tried = None
            poses = [snapshot.in_map_frame(*stop) for stop in self._stops]
            self._stops = tuple(FramedPose(pose, snapshot.frame) for pose in poses)
            self._frame, self._map_id, self._arrival = snapshot.frame, snapshot.map_id, Arrival()

    def _follow(self, snapshot: Snapshot, route: Route, robot: Pose, seconds: float) -> None:
        settings, before, arrival = snapshot.settings, route.remaining, self._arrival
        holds = route.holds(snapshot.usable_scene(), robot, settings)
        is_on_path = route.place.gap <= settings.stray_distance
        if is_on_path:
            passed, self._vias = self._vias - len(route.vias_ahead), len(route.vias_ahead)
            self._stops = self._stops[passed:]
            if passed:
                self._looks = Looks()
        self._rest = Rest(route.path, route.place.pose, remaining := route.remaining)
        x, y, yaw = route.path.poses[-1].tolist()
        if self._looks_at is not None:
            holds &= not self._looks.is_over(self._looks_at, (x, y, yaw), snapshot, seconds)
        elif self._ends_short:
            holds &= remaining >= NEAR_THE_EDGE / 2
        elif not self._vias:
            has_arrived = arrival.update(robot, (x, y, yaw), remaining, seconds, settings)
            if arrival.is_settled:
                self._offset = math.dist(robot[:2], self._stops[-1].pose[:2])
            if has_arrived:
                return self.finish(State.REACHED)
            holds &= not arrival.needs_new_path
        if not (holds and route.can_be_rejoined(snapshot.usable_scene(), robot)):
            self.route = None
        if settings.start_source == "initialpose":  # where nothing moves
            return None
        problem = f"the robot has made no progress for patience {settings.patience:g} s"
        if self._headway.has_stalled((before - remaining) * is_on_path, seconds, settings):
            raise NoProgressError(f"{problem}: check that a controller follows the plan")
        if self._headway.is_circling(robot, remaining, seconds, settings):
            raise NoProgressError(f"{problem}: it keeps being led round in circles")
        return None

    def _refuse_if_premature(self, outcome: Outcome, wait: float) -> None:
        if outcome.is_long_detour:
            self._detours_from = min(self._detours_from, self._now + wait)
            if self._now < self._detours_from:
                raise NoPathError(f"an obstacle is in the way, so waiting detour_wait {wait:g} s")
        is_at_edge = outcome.ends_short and outcome.looks_at is None
        if is_at_edge and outcome.path.length < NEAR_THE_EDGE and self.route is None:
            raise NoPathError("the goal is beyond the map's edge, until it grows")

    def _stop(self, error: PlanningError) -> None:
        self.route, self.error = None, error
        if self.state is not State.WAITING or isinstance(error, NoPathError | StartBlockedError):
            self.state = State.BLOCKED
        elif not isinstance(error, InputError):  # the goal itself is at fault
            self.finish(State.FAILED, error)

    def _wait(
        self, error: Exception, seconds: float, settings: NodeSettings, has_robot: bool
    ) -> None:
        """Each cause has its own clock. A failed lidar, mask or map is waited for without end."""
        if self.state is State.WAITING:
            cause, limit = (
                ("transform", GOAL_TRANSFORM_WAIT) if has_robot else ("input", INPUT_WAIT)
            )
        elif type(error) is InputError or self._now < self._detours_from < math.inf:
            return
        else:
            cause, limit = "pose" if isinstance(error, InputError) else "way", settings.patience
        self._waited[cause] += seconds
        if self._waited[cause] < limit:
            return
        if self.state is State.WAITING and not isinstance(error, NoMapError | TransformError):
            self.state = State.BLOCKED
        else:
            self.finish(State.FAILED, type(error)(f"gave up waiting: {error}"))
