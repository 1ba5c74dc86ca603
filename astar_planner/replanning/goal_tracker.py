"""The life of one goal: when it needs a path, when that path is withdrawn, and how it ends."""

import math
from collections import defaultdict
from copy import copy
from functools import partial
from typing import NamedTuple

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
from astar_planner.model.geometry import Pose
from astar_planner.model.grid import Cell
from astar_planner.model.path import Path
from astar_planner.replanning.following import ActivePath, Arrival, Headway
from astar_planner.replanning.goal import (
    TRANSITIONS,
    FramedPose,
    Goal,
    Reason,
    Skipped,
    State,
    Status,
    Trip,
)
from astar_planner.replanning.goal_search import GoalSearch, Outcome
from astar_planner.replanning.lookout import Looks
from astar_planner.replanning.planning_thread import Job, Work
from astar_planner.replanning.sensing.snapshot import Scene, Snapshot
from astar_planner.search.grid import Exploration

SEARCH_PERIOD = 0.5  # seconds between searches that are not urgent; less finds a shortcut sooner
REST_PER_SEARCH = 5  # so that slow ones take a sixth of the time at most
NEAR_THE_EDGE = 0.3  # metres; a path to the map's edge that is shorter is not worth driving
SAME_HEADING = 0.25  # radians; a long body that has turned by less would be refused again


class Attempt(NamedTuple):
    """What a search depends on. The same one is not made twice."""

    scene: Scene
    cell: Cell | None = None
    heading: int = 0
    may_detour: bool = False
    doubted_marks: int = 0


class GoalTracker:
    """`watch` each snapshot; then run any `search` that it asks for, and pass it to `accept`."""

    def __init__(self, goal: Goal, now: float) -> None:
        self.goal = goal
        self.state = State.WAITING
        self.active: ActivePath | None = None  # the path that the robot should follow
        self.wants_result = False  # of the search that it last asked for
        self._reason: Reason | None = None
        self._error: Exception | None = None
        self._waited: defaultdict[str, float] = defaultdict(float)  # by clock
        self._asked_at = now
        self._now = now

        self._stops = goal.stops  # those not yet passed
        self._skipped: tuple[Skipped, ...] = ()
        self._trip: Trip | None = None
        self._frame = ""
        self._map_id = 0
        self._robot: Pose | None = None  # None while an input is missing
        self._last: ActivePath | None = None  # even after it is withdrawn
        self._offset = 0.0
        self._arrival = Arrival()
        self._headway = Headway()
        self._looks = Looks()

        self._attempt: Attempt | None = None
        self._next_search = now
        self._detours_from = math.inf

    @property
    def status(self) -> Status:
        has_way_to_go = self.state is not State.REACHED
        return Status(
            goal=self.goal,
            state=self.state,
            reason=self._reason,
            error=self._error,
            distance_remaining=self._last.remaining if self._last and has_way_to_go else 0.0,
            goal_offset=self._offset,
            stops=self._stops,
            skipped=self._skipped,
            trip=self._trip,
        )

    def change(self, reason: Reason, error: Exception | None = None) -> None:
        """Go to the state that the table gives, without a path."""
        transition = TRANSITIONS[reason]
        self.state = transition.first if self.state is State.WAITING else transition.later
        self._reason = reason
        self._error = error
        self._withdraw()

    def watch(self, snapshot: Snapshot) -> None:
        seconds = snapshot.now - self._now
        self._now = snapshot.now
        self._robot = self._located_robot(snapshot) if self.state.is_active else None
        if self._robot is None:
            self._attempt = None
        elif self.active is not None:
            self._follow(self.active, self._robot, snapshot, seconds)
        elif self.state is State.WAITING:
            self._reason = None
            self._error = None
        if self._reason is not None and self.state in (State.WAITING, State.BLOCKED):
            self._wait(self._reason, seconds, snapshot.settings.patience)

    def search(self, snapshot: Snapshot, explorations: list[Exploration] | None) -> Work | None:
        """The search that is needed now, if any."""
        robot = self._robot
        is_due = self._now >= self._next_search and snapshot.is_current_for(self._asked_at)
        if robot is None or not (is_due and self.state.is_active):
            return None
        scene = snapshot.usable_scene()
        stand_in = self._arrival.stand_in
        stops = (stand_in,) if stand_in else tuple(stop.pose for stop in self._stops)
        search = GoalSearch(
            scene, robot, stops, explorations, snapshot.settings.skip_blocked_waypoints
        )
        work: Work
        if self.active is None:
            doubts = self._looks.doubts(snapshot)
            attempt = Attempt(
                scene,
                cell=scene.grid.cell_at(*robot[:2]),
                heading=round(robot[2] / SAME_HEADING) if scene.settings.is_shaped else 0,
                may_detour=self._now >= self._detours_from,
                doubted_marks=len(doubts.doubted),
            )
            work = partial(search.plan, withdrawn=self._rest_to_goal(scene), doubts=doubts)
        else:
            attempt = Attempt(scene)
            if attempt == self._attempt or self.active.looks_at:
                return None
            work = partial(
                search.improve, rest=self.active.rest(scene.settings, self.active.via_count)
            )
        if attempt == self._attempt:
            return None
        self._attempt = attempt
        self._trip = Trip(robot, stops)
        self.wants_result = True
        return work

    def accept(self, job: Job, snapshot: Snapshot) -> None:
        """Its result is as old as the job's scene, so it is checked against the newest."""
        scene = snapshot.usable_scene()
        if self.active is not None:
            self._next_search = self._now + max(SEARCH_PERIOD, REST_PER_SEARCH * job.seconds)
        try:
            outcome: Outcome | None = job.future.result()
        except ValueError as error:
            self.change(Reason.HOPELESS, error)
        except PlanningError as error:
            self._note_refusal(error, job, scene)
        else:
            if outcome is not None and not self._waits_instead(outcome, snapshot):
                self._adopt(outcome, job.scene, scene)

    def _located_robot(self, snapshot: Snapshot) -> Pose | None:
        """None, with the state changed, unless every input is good."""
        if self._frame and snapshot.map_id != self._map_id:
            words = "another map was loaded: send a goal on that one"
            self.change(Reason.HOPELESS, MapChangedError(words))
            return None
        robot = None
        try:
            snapshot.usable_scene()
            robot = snapshot.robot()
            self._place_stops(snapshot)
            return robot
        except (NoMapError, TransformError) as error:
            self.change(Reason.NO_GOAL_TRANSFORM if robot else Reason.NOT_LOCALISED, error)
        except InputError as error:
            self.change(Reason.INPUT_FAILED, error)
        except ValueError as error:
            self.change(Reason.HOPELESS, error)
        return None

    def _place_stops(self, snapshot: Snapshot) -> None:
        """They go through the latest transform once, and again only if the map's frame changes."""
        if self._frame == snapshot.frame:
            return
        self._withdraw()
        self._last = None
        self._attempt = None
        poses = [snapshot.in_map_frame(*stop) for stop in self._stops]
        self._stops = tuple(FramedPose(pose, snapshot.frame) for pose in poses)
        self._frame = snapshot.frame
        self._map_id = snapshot.map_id
        self._arrival = Arrival()

    def _follow(self, active: ActivePath, robot: Pose, snapshot: Snapshot, seconds: float) -> None:
        scene = snapshot.usable_scene()
        settings = snapshot.settings
        holds = active.holds(scene, robot)
        if passed := active.take_passed_vias(settings):
            self._stops = self._stops[passed:]
            self._looks = Looks()
            self.wants_result = False

        if active.looks_at:
            holds &= not self._looks.is_over(active.looks_at, active.end, snapshot, seconds)
        elif active.shortfall:
            holds &= active.remaining >= NEAR_THE_EDGE / 2
        elif not active.via_count:
            has_arrived = self._arrival.update(robot, active, seconds, settings)
            if self._arrival.is_settled:
                self._offset = math.dist(robot[:2], self._stops[-1].pose[:2])
            if has_arrived:
                self.change(Reason.ARRIVED)
                return
            holds &= not self._arrival.needs_new_path
        if not (holds and active.can_be_rejoined(scene, robot)):
            self._withdraw()

        if self._headway.has_stalled(robot, active.remaining + active.shortfall, seconds, settings):
            words = (
                f"the robot has made no progress for patience {settings.patience:g} s: check that "
                "a controller follows the plan, and does not lead it round in circles"
            )
            self.change(Reason.HOPELESS, NoProgressError(words))

    def _withdraw(self) -> None:
        self.wants_result = False
        if self.active is not None:
            self.active = None
            self._next_search = self._now

    def _rest_to_goal(self, scene: Scene) -> Path | None:
        if self._last is None or self._last.looks_at:
            return None
        return self._last.rest(scene.settings, self._last.via_count)

    def _note_refusal(self, error: PlanningError, job: Job, scene: Scene) -> None:
        if self.active is not None:  # there was only no better way
            return
        if job.scene.grid is not scene.grid:  # a newer map may have a place for the goal
            error = NoPathError(str(error), error.place)
        is_closed = isinstance(error, NoPathError | StartBlockedError)
        self.change(Reason.NO_WAY if is_closed else Reason.SEARCH_REFUSED, error)
        if isinstance(error, PlanningTimeoutError):
            self._attempt = None
        # Noise changes the marks with each scan, so slow refusals could take a whole core.
        if self._attempt is None or job.seconds > SEARCH_PERIOD:
            self._next_search = self._now + max(SEARCH_PERIOD, job.seconds)

    def _waits_instead(self, outcome: Outcome, snapshot: Snapshot) -> bool:
        """Whether the robot had better stay where it is than take that path."""
        if outcome.is_long_detour:
            wait = snapshot.settings.detour_wait
            self._detours_from = min(self._detours_from, self._now + wait)
            if self._now < self._detours_from:
                words = f"an obstacle is in the way, so waiting detour_wait {wait:g} s"
                place = outcome.skipped[0][1].place if outcome.skipped else None
                self.change(Reason.PASSER_BY, NoPathError(words, place))
                return True
        leads_to_edge = outcome.shortfall and not outcome.looks_at
        if leads_to_edge and outcome.path.length < NEAR_THE_EDGE and self.active is None:
            words = "the goal is beyond the map's edge, until it grows"
            self.change(Reason.NO_WAY, NoPathError(words))
            return True
        return False

    def _adopt(self, outcome: Outcome, planned_on: Scene, scene: Scene) -> None:
        found = ActivePath(outcome, planned_on)
        self._attempt = None
        if self._robot is None or not found.holds(scene, self._robot):
            return
        if self.state is not State.FOLLOWING:
            self.change(Reason.PATH_FOUND)
        if outcome.skipped:
            self._skip(dict(outcome.skipped))
        self.active = found
        self._last = found
        self._attempt = Attempt(planned_on)
        self._waited.clear()
        self._detours_from = math.inf
        if not self._arrival.is_settled:
            self._offset = found.shortfall or found.path.goal_offset

    def _skip(self, errors: dict[int, PlanningError]) -> None:
        numbers = self.status.waypoint_numbers
        for index, error in sorted(errors.items()):
            self._skipped += (Skipped(numbers[index], self._stops[index].pose, error),)
        self._stops = tuple(stop for index, stop in enumerate(self._stops) if index not in errors)

    def _wait(self, reason: Reason, seconds: float, patience: float) -> None:
        transition = TRANSITIONS[reason]
        wait = transition.while_waiting if self.state is State.WAITING else transition.while_blocked
        self._waited[wait.clock] += seconds
        if self._waited[wait.clock] >= (patience if wait.seconds is None else wait.seconds):
            self.state = wait.then
            if self._error and wait.then is State.FAILED:
                self._error = copy(self._error)  # other goals and requests may share it
                self._error.args = (f"gave up waiting: {self._error}",)
                self._withdraw()
