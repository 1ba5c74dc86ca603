"""Steps the supervisor whenever something happens, and publishes what it decides.

Everything here, and the supervisor, belongs to the thread that spins the node.
"""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rclpy.node import Node

from astar_planner.errors import PlanningError
from astar_planner.replanning.goal import FramedPose, Goal, Reason, State, Status
from astar_planner.replanning.planning_thread import Job, PlanningThread
from astar_planner.replanning.requests import Request
from astar_planner.replanning.sensing.clears import Clear
from astar_planner.replanning.sensing.snapshot import Snapshot
from astar_planner.replanning.supervisor import Decision, Supervisor
from astar_planner.ros.io.spinner import steady_timer
from astar_planner.ros.planner.diagnostics import Diagnostics
from astar_planner.ros.planner.displays import Displays
from astar_planner.ros.planner.goal_display import GoalDisplay
from astar_planner.ros.planner.listeners import Listeners
from astar_planner.ros.planner.plan_publisher import PlanPublisher

TICK = 0.05  # seconds between checks of a goal; trades CPU time against how soon the robot stops
IDLE_TICK = 0.2  # and without one, when only reports are waiting

logger = logging.getLogger(__name__)


class Loop:
    def __init__(self, node: Node) -> None:
        self.thread = PlanningThread(ThreadPoolExecutor(1), ThreadPoolExecutor(1))
        self.supervisor = Supervisor(self.thread)
        self.listeners = Listeners(node, self.step, self._on_pose)
        self.diagnostics = Diagnostics(node, self.thread)
        self._plan = PlanPublisher(node)
        self._displays = Displays(node)
        self._goal_display = GoalDisplay(node, self.diagnostics)
        self.next_waypoints: tuple[FramedPose, ...] = ()  # for the next goal on `goal_pose`
        self.on_status: Callable[[Status], None] = lambda _status: None
        self._waiting: dict[Request, Callable[[], None]] = {}
        self._held: deque[Request] = deque()  # until the costmap reflects the clears before them
        self._awaited: Job | None = None
        self._pose_fault: Exception | None = None  # while there is no goal to report it
        self._wake = node.create_guard_condition(self.step)
        # On the wall's clock, so that a paused simulation still answers and reports.
        self._goal_timer = steady_timer(node, TICK, self._tick)
        steady_timer(node, IDLE_TICK, self._idle_tick)

    @property
    def frame(self) -> str:
        return self.listeners.inputs.frame

    def set_goal(self, goal: Goal, refusal: Exception | None = None) -> None:
        if self._goal_timer.is_canceled():
            self._goal_timer.reset()
        self._pose_fault = None
        self.supervisor.set_goal(goal, self.listeners.now(), refusal)
        self.step()

    def cancel(self) -> None:
        self.next_waypoints = ()
        self.supervisor.cancel()
        self.step()

    def ask(self, request: Request, on_answer: Callable[[], None]) -> None:
        """`on_answer` is called once the request has its outcome, which may be at once."""
        self._waiting[request] = on_answer
        self._held.append(request)
        request.asked_at = self.listeners.now()
        self.step()

    def begin_clear(self, is_entire: bool) -> Clear:
        return self.listeners.inputs.map.clears.begin(self.listeners.now(), is_entire)

    def stop(self) -> None:
        self.thread.stop()
        self.cancel()
        self._plan.wait_until_delivered()

    def step(self) -> Snapshot | None:
        try:
            snapshot = self.listeners.snapshot()
            self._release_requests(snapshot)
            explores = self._displays.shows_searches
            draws = self._displays.wants_costmap(snapshot)
            self._publish(self.supervisor.step(snapshot, explores, draws), snapshot)
            return snapshot
        except Exception as error:  # an unchecked path must not stay in use
            logger.debug("A step failed", exc_info=True)
            failure = PlanningError(f"internal error ({error!r}): send the goal again")
            self.supervisor.end_goal(Reason.HOPELESS, failure)
            self._plan.publish(None, self.frame)
            self.diagnostics.note_failure(str(failure))
            return None

    def _release_requests(self, snapshot: Snapshot) -> None:
        held = self._held
        while held and (snapshot.fault or snapshot.is_current_for(held[0].asked_at)):
            self.supervisor.submit(held.popleft())

    def _publish(self, decision: Decision, snapshot: Snapshot) -> None:
        if decision.publishes:
            self._plan.publish(decision.path, snapshot.frame)
        self.diagnostics.note(decision, snapshot.fault or self._pose_fault, self.supervisor.status)
        self._displays.show(decision, snapshot)
        for status in decision.statuses:
            self.on_status(status)
        for request in decision.answered:
            self._waiting.pop(request)()
        if decision.has_more_work:
            self._wake.trigger()
        elif decision.running is not None and decision.running is not self._awaited:
            self._awaited = decision.running
            decision.running.future.add_done_callback(lambda _future: self._wake.trigger())

    def _tick(self) -> None:
        if snapshot := self.step():
            self._displays.refresh(snapshot)
            self._goal_display.refresh(snapshot, self.next_waypoints)
        inputs = self.listeners.inputs
        is_idle = not self.supervisor.status.state.is_active
        self._pose_fault = inputs.pose_fault() if is_idle else None
        if is_idle:
            self._goal_timer.cancel()
        self._plan.greet_newcomers()
        self.diagnostics.repeat()

    def _idle_tick(self) -> None:
        if self._goal_timer.is_canceled():
            self._tick()

    def _on_pose(self) -> None:
        if self.supervisor.status.state is State.WAITING:
            self.step()
