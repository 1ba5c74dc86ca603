"""The one place that decides what is published. A snapshot goes in, and a decision comes out.

Searches run on the planning thread. A step gives the current one a slice of time and never waits
longer, so the path in use is checked against every change, whatever else is running.
"""

import logging
import time
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from astar_planner.errors import InputError, PlanningCancelledError, PlanningError
from astar_planner.model.path import Path
from astar_planner.replanning.goal import Goal, State, Status
from astar_planner.replanning.goal_tracker import GoalTracker
from astar_planner.replanning.hysteresis import Route
from astar_planner.replanning.planning_thread import Job, PlanningThread
from astar_planner.replanning.requests import Request
from astar_planner.replanning.snapshot import Snapshot
from astar_planner.search.grid import Exploration

SLICE = 0.005  # seconds; Nav2 waits 20 ms for an acknowledgement
# A replan that is done within both replaces the path without a stop.
REPLAN_SECONDS, REPLAN_CPU_SECONDS = 0.08, 0.025

logger = logging.getLogger(__name__)


@dataclass
class Decision:
    publishes: bool = False
    path: Path | None = None  # None for the empty path
    statuses: list[Status] = field(default_factory=list)  # one for each change of state
    answered: list[Request] = field(default_factory=list)
    explorations: list[Exploration] = field(default_factory=list)
    search_seconds: float | None = None  # of the search that ended in this step
    running: Job | None = None  # step again as soon as this is done
    has_more_work: bool = False  # step again at once


class Supervisor:
    """Not thread-safe: one thread calls all its methods."""

    def __init__(self, thread: PlanningThread) -> None:
        self._thread = thread
        self._tracker: GoalTracker | None = None
        self._requests: deque[Request] = deque()
        self._job: Job | None = None
        self._client: GoalTracker | Request | None = None  # whose job that is, or was
        self._leftover: Route | None = None  # the previous goal's
        self._owes_answer = True  # at first, to withdraw whatever an earlier node left in use
        self._map_id, self._reported = 0, Status()
        self._next = Decision()
        self._explorations: list[Exploration] = []

    @property
    def status(self) -> Status:
        return self._tracker.status if self._tracker else Status()

    @property
    def _is_waiting(self) -> bool:
        return self._tracker is not None and self._tracker.state is State.WAITING

    @property
    def _route(self) -> Route | None:
        """The one that the robot should follow."""
        return self._leftover if self._is_waiting or not self._tracker else self._tracker.route

    def set_goal(self, goal: Goal, now: float, refusal: Exception | None = None) -> None:
        """The previous goal's path stays, while it holds, until this one is answered."""
        self._leftover = self._route
        self.end_goal(State.OVERTAKEN, PlanningCancelledError("a newer goal replaced it"))
        self._tracker = GoalTracker(goal, now)
        if refusal is not None:
            self._tracker.finish(State.FAILED, refusal)

    def cancel(self) -> None:
        self.end_goal(State.CANCELLED, PlanningCancelledError("it was cancelled"))

    def end_goal(self, state: State, error: Exception) -> None:
        self._owes_answer = True
        if self._tracker is not None and self._tracker.state.is_active:
            self._tracker.finish(state, error)
            self._report()

    def submit(self, request: Request) -> None:
        self._requests.append(request)

    def step(self, snapshot: Snapshot, explores: bool = False) -> Decision:
        """With `explores`, the decision has the open and closed sets of a goal's searches."""
        tracker = self._tracker
        if tracker is not None:
            tracker.watch(snapshot)
        if self._is_waiting and not self._still_holds(snapshot):
            self._leftover = None
        self._advance_work(snapshot, explores)
        self._choose_path()
        self._report()
        self._map_id = snapshot.map_id
        decision, self._next = self._next, Decision(path=self._next.path)
        decision.running, decision.has_more_work = self._job, bool(self._requests and not self._job)
        return decision

    def _still_holds(self, snapshot: Snapshot) -> bool:
        """Whether the previous goal's path is still good."""
        if self._leftover is None or snapshot.map_id != self._map_id:
            return False
        try:
            scene, robot = snapshot.usable_scene(), snapshot.robot()
        except InputError:
            return False
        return self._leftover.holds(scene, robot, snapshot.settings)

    def _advance_work(self, snapshot: Snapshot, explores: bool) -> None:
        if self._job is not None and self._is_unwanted(snapshot):
            self._job.unwanted.set()
            self._job = None  # the next one queues behind it
        if snapshot.fault is not None:
            while self._requests:
                self._requests[0].outcome, self._requests[0].frame = snapshot.fault, snapshot.frame
                self._next.answered.append(self._requests.popleft())
        is_path_at_stake = self._next.path is not None and self._route is None
        began = time.monotonic(), time.process_time()
        for _ in ("the job that is running", "and the next"):
            is_new = self._job is None
            job = self._job = self._job or self._start_job(snapshot, explores, is_path_at_stake)
            if job is None:
                break
            while not job.advance(SLICE * (is_new or is_path_at_stake)):
                if not (is_path_at_stake and _has_time_to_replan(*began)):
                    return
            self._finish_job(job, snapshot)
        if self._job is None and snapshot.scene is not None:
            self._thread.keep_house(snapshot.scene)

    def _is_unwanted(self, snapshot: Snapshot) -> bool:
        client = self._client
        if isinstance(client, GoalTracker):
            return not client.wants_result
        return snapshot.fault is not None

    def _start_job(self, snapshot: Snapshot, explores: bool, is_urgent: bool) -> Job | None:
        """The goal and the requests take turns."""
        tracker, scene = self._tracker, snapshot.scene
        if scene is None:
            return None
        yields_turn = self._requests and isinstance(self._client, GoalTracker) and not is_urgent
        self._explorations = []
        sink = self._explorations if explores else None
        if tracker and not yields_turn and (work := tracker.search(snapshot, sink)):
            self._client = tracker
            return self._thread.submit(scene, work)
        while self._requests:
            self._client = self._requests[0]
            if work := self._client.search(snapshot):
                return self._thread.submit(scene, work)
            self._next.answered.append(self._requests.popleft())
        return None

    def _finish_job(self, job: Job, snapshot: Snapshot) -> None:
        client, self._job = self._client, None
        assert client is not None
        self._next.search_seconds, self._next.explorations = job.seconds, self._explorations
        try:
            client.accept(job, snapshot)
        except Exception as error:
            logger.debug("A search failed", exc_info=True)
            failure = PlanningError(f"internal error ({error!r}): ask again")
            if isinstance(client, Request):
                client.outcome = failure
            else:
                client.finish(State.FAILED, failure)
        if isinstance(client, Request) and client.outcome is not None:
            self._next.answered.append(self._requests.popleft())

    def _choose_path(self) -> None:
        decision, route, is_waiting = self._next, self._route, self._is_waiting
        path, old = route.path if route else None, decision.path
        is_same = path is old or bool(path and old and np.array_equal(path.poses, old.poses))
        decision.publishes = not is_same or (self._owes_answer and not is_waiting)
        decision.path, self._owes_answer = path, self._owes_answer and is_waiting

    def _report(self) -> None:
        status, old = self.status, self._reported
        if (status.goal, status.state, type(status.error)) != (
            old.goal,
            old.state,
            type(old.error),
        ):
            self._next.statuses.append(status)
            self._reported = status


def _has_time_to_replan(since: float, cpu_since: float) -> bool:
    seconds, cpu_seconds = time.monotonic() - since, time.process_time() - cpu_since
    return seconds < REPLAN_SECONDS and cpu_seconds < REPLAN_CPU_SECONDS
