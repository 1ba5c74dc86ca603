"""The one place that decides what is published. A snapshot goes in, and a decision comes out.

Searches run on the planning thread. A step gives the current one a slice of time and never waits
longer, so the path in use is checked against every change, whatever else is running.
"""

import logging
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from astar_planner.errors import InputError, PlanningCancelledError, PlanningError
from astar_planner.model.path import Path
from astar_planner.replanning.following import ActivePath
from astar_planner.replanning.goal import Goal, Reason, State, Status
from astar_planner.replanning.goal_tracker import GoalTracker
from astar_planner.replanning.planning_thread import Job, PlanningThread
from astar_planner.replanning.requests import Request
from astar_planner.replanning.sensing.snapshot import Scene, Snapshot
from astar_planner.search.grid import Exploration

logger = logging.getLogger(__name__)


@dataclass
class Decision:
    publishes: bool = False
    path: Path | None = None  # None for the empty path
    statuses: list[Status] = field(default_factory=list)  # one for each change of state or leg
    answered: list[Request] = field(default_factory=list)
    explorations: list[Exploration] = field(default_factory=list)
    costmap: Job | None = None  # that has drawn it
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
        self._leftover: ActivePath | None = None  # the previous goal's
        self._drawing: Job | None = None  # of the costmap, for a display
        self._owes_answer = True  # at first, to withdraw whatever an earlier node left in use
        self._map_id = 0
        self._reported = Status()
        self._next = Decision()
        self._explorations: list[Exploration] = []

    @property
    def status(self) -> Status:
        return self._tracker.status if self._tracker else Status()

    @property
    def _is_waiting(self) -> bool:
        return self._tracker is not None and self._tracker.state is State.WAITING

    @property
    def _active(self) -> ActivePath | None:
        """The one that the robot should follow."""
        return self._leftover if self._is_waiting or not self._tracker else self._tracker.active

    def set_goal(self, goal: Goal, now: float, refusal: Exception | None = None) -> None:
        """The previous goal's path stays, while it holds, until this one is answered."""
        self._leftover = self._active
        self.end_goal(Reason.NEWER_GOAL, PlanningCancelledError("a newer goal replaced it"))
        self._tracker = GoalTracker(goal, now)
        if refusal is not None:
            self._tracker.change(Reason.HOPELESS, refusal)

    def cancel(self) -> None:
        self.end_goal(Reason.CANCELLED, PlanningCancelledError("it was cancelled"))

    def end_goal(self, reason: Reason, error: Exception) -> None:
        self._owes_answer = True
        if self._tracker is not None and self._tracker.state.is_active:
            self._tracker.change(reason, error)
            self._report()

    def submit(self, request: Request) -> None:
        self._requests.append(request)

    def step(self, snapshot: Snapshot, explores: bool = False, draws: bool = False) -> Decision:
        """`explores` asks for the sets of a goal's searches, and `draws` for the costmap."""
        if self._tracker is not None:
            self._tracker.watch(snapshot)
        if self._is_waiting and not self._still_holds(snapshot):
            self._leftover = None
        self._drop_unwanted_work(snapshot)
        self._advance_work(snapshot, explores)
        if self._job is None and snapshot.scene is not None:
            self._draw_costmap(snapshot.scene, draws)
            self._thread.use_idle_time(snapshot.scene, snapshot.now)
        self._choose_path()
        self._report()
        self._map_id = snapshot.map_id

        decision = self._next
        decision.running = self._job
        decision.has_more_work = bool(self._requests) and self._job is None
        self._next = Decision(path=decision.path)
        return decision

    def _still_holds(self, snapshot: Snapshot) -> bool:
        """Whether the previous goal's path is still good."""
        if self._leftover is None or snapshot.map_id != self._map_id:
            return False
        try:
            return self._leftover.holds(snapshot.usable_scene(), snapshot.robot())
        except InputError:
            return False

    def _drop_unwanted_work(self, snapshot: Snapshot) -> None:
        client = self._client
        is_wanted = client.wants_result if isinstance(client, GoalTracker) else not snapshot.fault
        if self._job is not None and not is_wanted:
            self._job.unwanted.set()
            self._job = None  # the next one queues behind it
        while snapshot.fault is not None and self._requests:
            request = self._requests.popleft()
            request.outcome = snapshot.fault
            request.frame = snapshot.frame
            self._next.answered.append(request)

    def _advance_work(self, snapshot: Snapshot, explores: bool) -> None:
        is_path_at_stake = self._next.path is not None and self._active is None
        for _ in ("the job that is running", "and the next"):
            is_new = self._job is None
            self._job = self._job or self._start_job(snapshot, explores, is_path_at_stake)
            if self._job is None:
                return
            if is_new or is_path_at_stake:
                self._job.wait(is_urgent=is_path_at_stake)
            if not self._job.future.done():
                return
            self._finish_job(self._job, snapshot)

    def _start_job(self, snapshot: Snapshot, explores: bool, is_urgent: bool) -> Job | None:
        """The goal and the requests take turns."""
        tracker = self._tracker
        scene = snapshot.scene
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
        client = self._client
        self._job = None
        assert client is not None
        self._next.search_seconds = job.seconds
        self._next.explorations = self._explorations
        try:
            client.accept(job, snapshot)
        except Exception as error:
            logger.debug("A search failed", exc_info=True)
            failure = PlanningError(f"internal error ({error!r}): ask again")
            if isinstance(client, Request):
                client.outcome = failure
            else:
                client.change(Reason.HOPELESS, failure)
        if isinstance(client, Request) and client.outcome is not None:
            self._next.answered.append(self._requests.popleft())

    def _draw_costmap(self, scene: Scene, is_wanted: bool) -> None:
        if self._drawing is not None and self._drawing.future.done():
            self._next.costmap = self._drawing
            self._drawing = None
        elif self._drawing is None and is_wanted:
            self._drawing = self._thread.submit(scene, lambda at: at.planner_for(scene).costmap())

    def _choose_path(self) -> None:
        old = self._next.path
        path = self._active.path if self._active else None
        is_same = path is old or bool(path and old and np.array_equal(path.poses, old.poses))
        answers = self._owes_answer and not self._is_waiting
        if answers:
            self._owes_answer = False
        self._next.publishes = answers or not is_same
        self._next.path = path

    def _report(self) -> None:
        status = self.status
        old = self._reported
        is_same_state = status.goal is old.goal and status.state is old.state
        is_same_leg = status.stops_remaining == old.stops_remaining
        if not (is_same_state and is_same_leg) or status.error_name != old.error_name:
            self._next.statuses.append(status)
            self._reported = status
