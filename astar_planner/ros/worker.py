"""The thread that does all the planning, so that the executor is always free to listen."""

import gc
import math
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.task import Future

from astar_planner.core.deadline import Cancelled
from astar_planner.core.geometry import Pose
from astar_planner.core.navigator import Navigator, State
from astar_planner.core.path import Path
from astar_planner.core.planner import Planner
from astar_planner.core.steady_time import SteadyTime
from astar_planner.core.warm_up import warm_up
from astar_planner.errors import NoMapError, NoPathError, PlanningError
from astar_planner.ros.diagnostics import Diagnostics
from astar_planner.ros.displays import Displays
from astar_planner.ros.inputs import Inputs
from astar_planner.ros.messages import to_pose
from astar_planner.ros.plan_publisher import PlanPublisher
from astar_planner.ros.table_builder import TableBuilder

TICK = 0.05
LONGEST_BLIND_SPELL = 0.1  # seconds that a search may keep the path in use from being checked
MOST_ATTEMPTS = 4  # at a request whose answer new maps keep blocking

Job = Callable[[Planner, Cancelled], Path]


class Worker:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._wake = threading.Event()
        self.diagnostics = Diagnostics(node)
        self.inputs = Inputs(node, self._wake.set, self._on_pose, self.diagnostics.fault)
        self._output, self._displays = PlanPublisher(node), Displays(node)
        self._tables = TableBuilder(self.diagnostics.fault)
        self._navigator, self._time = Navigator(self), SteadyTime()
        self._request: tuple[int, PoseStamped | None] = (0, None)
        self._turn, self._owes_answer = 0, False
        self._jobs: deque[tuple[Job, Future]] = deque()
        self._stopping = False
        self.search_seconds = 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)

    # For the executor's thread

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def set_goal(self, goal: PoseStamped) -> None:
        self._request = self._output.begin_turn(), goal
        self._wake.set()

    def cancel(self) -> None:
        self._request = self._output.begin_turn(), None
        self._output.publish(self._output.turn, None, self.inputs.frame)
        self._wake.set()

    async def run(self, job: Job) -> Path:
        """Plan for a service or an action. Raises what the job raises."""
        future = Future(executor=self._node.executor)
        self._jobs.append((job, future))
        self._wake.set()
        outcome = await future
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._stopping = True
        self._tables.stop()
        self.cancel()
        self._output.wait_until_delivered()
        self._thread.join(1.0)

    def _on_pose(self) -> None:
        if self._navigator.state is State.WAITING:
            self._wake.set()

    # The navigator's `Situation`

    def planner(self) -> Planner:
        return self.inputs.planner()

    def robot(self) -> Pose:
        return self.inputs.robot()

    def plan(self, start: Pose, goal: Pose) -> Path:
        watchdog, observer = self._watchdog(), self._displays.observer()

        def cancelled() -> bool:
            return watchdog() or self._turn != self._output.turn

        began = time.perf_counter()
        try:
            return self.planner().plan(start, goal, cancelled=cancelled, observer=observer)
        finally:
            self.diagnostics.planning_time = self.search_seconds = time.perf_counter() - began

    # The worker's thread

    def _run(self) -> None:
        self._guarded(self._warm_up)
        while not self._stopping:
            self._wake.clear()
            self._guarded(self._navigate)
            if self._jobs:
                self._serve(*self._jobs.popleft())
            self._guarded(self._do_chores)
            if not self._jobs:
                self._wake.wait(TICK)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            if self._stopping:
                return
            self._node.get_logger().debug(traceback.format_exc())
            problem = f"internal error ({error!r}): send the goal again"
            self._output.publish(self._output.turn, None, self.inputs.frame)
            self._navigator.finish(State.FAILED, problem)
            self._owes_answer = False
            self.diagnostics.show(State.FAILED, problem, is_new_goal=True)
            self.inputs.reset()
            time.sleep(1.0)  # in case it is going to happen again

    def _warm_up(self) -> None:
        warm_up(with_lanes=bool(self.inputs.settings.route_graph))
        gc.freeze()  # else each full collection would walk Numba's objects, for tens of ms
        self._node.get_logger().info("Ready for goals")

    def _now(self) -> float:
        # Under use_sim_time with no /clock, a goal must still time out.
        return self._time.advance(self.inputs.frames.now() or time.monotonic())

    def _catch_up(self) -> float:
        now, frame = self._now(), self.inputs.frame
        if self.inputs.catch_up(now):
            self._navigator.note_expired_obstacles()
        if frame != self.inputs.frame:
            self._navigator.change_frame(now)
        return now

    def _navigate(self) -> None:
        navigator, now = self._navigator, self._catch_up()
        self._take_request(now)
        navigator.step(now, self.inputs.settings)
        if self._turn != self._output.turn:
            return
        path = navigator.path
        is_answer = self._owes_answer and navigator.state is not State.WAITING
        if is_answer or path is not self._output.shown:
            if path is not None and self.inputs.news_block(path, 0, self._now()):
                self._check_path_in_use()
                self._wake.set()  # the next round will replan
                return
            self._output.publish(self._turn, path, self.inputs.frame)
            self._owes_answer = self._owes_answer and not is_answer
            if path is not None:
                self._log_path(path)
        self.diagnostics.show(navigator.state, navigator.problem, is_answer)

    def _take_request(self, now: float) -> None:
        turn, goal = self._request
        if turn == self._turn:
            return
        self._turn, self._owes_answer = turn, goal is not None
        if goal is None:
            self._navigator.finish(State.IDLE)
            return
        try:
            to_pose(goal.pose, "the goal")
        except ValueError as error:  # no map or pose is worth waiting for
            self._navigator.finish(State.FAILED, str(error))
        else:
            self._navigator.set_goal(lambda: self.inputs.in_map_frame(goal, "the goal"), now)

    def _serve(self, job: Job, future: Future) -> None:
        outcome: Any
        try:
            outcome = self._attempt(job)
        except (PlanningError, ValueError) as error:
            outcome = error.with_traceback(None)
        except Exception as error:
            outcome = PlanningError(f"internal error ({error!r}): ask again")
            self.inputs.reset()
        future.set_result(outcome)
        if executor := self._node.executor:
            executor.wake()

    def _attempt(self, job: Job) -> Path:
        for _ in range(MOST_ATTEMPTS):
            self._catch_up()
            began = time.perf_counter()
            path = job(self.planner(), self._watchdog())
            self.diagnostics.planning_time = time.perf_counter() - began
            if not self.inputs.news_block(path, 0, self._now()):
                return path
        raise NoPathError("the map or the settings changed under every path found: ask again")

    def _watchdog(self) -> Cancelled:
        """Asked all through a search, so that a long one cannot leave a bad path in use."""
        next_check = time.monotonic() + LONGEST_BLIND_SPELL

        def cancelled() -> bool:
            nonlocal next_check
            if time.monotonic() > next_check:
                self._check_path_in_use()
                next_check = time.monotonic() + LONGEST_BLIND_SPELL
            return self._stopping

        return cancelled

    def _check_path_in_use(self) -> None:
        if (shown := self._output.shown) and not self._may_stay(shown):
            self._output.publish(self._output.turn, None, self.inputs.frame)

    def _may_stay(self, shown: Path) -> bool:
        """The previous goal's path may, until the new one is answered, as long as it is clear."""
        navigator = self._navigator
        if shown is not navigator.path and not self._owes_answer:
            return False
        first = navigator.progress if navigator.path in (shown, None) else 0
        first = min(first, len(shown.poses) - 1)
        try:
            self.robot()
            is_clear = self.planner().remaining_cost(shown, first) < math.inf
        except PlanningError:
            return False
        return is_clear and not self.inputs.news_block(shown, first, self._now())

    def _do_chores(self) -> None:
        try:
            planner = self.planner()
        except NoMapError as error:
            self.diagnostics.lack = str(error)
            return
        self.diagnostics.lack, self.diagnostics.has_tables = "", planner.is_prepared
        self._tables.tend(planner)
        self._displays.refresh(planner, self.inputs.frame)

    def _log_path(self, path: Path) -> None:
        moved = f", with the goal moved {path.goal_offset:.2f} m" if path.goal_offset else ""
        milliseconds = 1000 * self.diagnostics.planning_time
        self._node.get_logger().info(f"Planned {path.length:.2f} m in {milliseconds:.1f} ms{moved}")
