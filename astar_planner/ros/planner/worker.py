"""The thread that does all the planning, so that the executor is always free to listen."""

import gc
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.task import Future

from astar_planner.errors import NoMapError, NoPathError, PlanningError
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.planning.warm_up import warm_up
from astar_planner.ros.planner.active_goal import ActiveGoal
from astar_planner.ros.planner.diagnostics import Diagnostics
from astar_planner.ros.planner.displays import Displays
from astar_planner.ros.planner.inputs import Inputs
from astar_planner.ros.planner.table_builder import TableBuilder
from astar_planner.search.deadline import Cancelled

TICK = 0.05
MOST_ATTEMPTS = 4  # at a request whose answer new maps keep blocking

Job = Callable[[Planner, Cancelled], Path]


class Worker:
    """Its public methods are for the executor's thread."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._wake = threading.Event()
        self.diagnostics, self._displays = Diagnostics(node), Displays(node)
        self.inputs = Inputs(node, self.wake, self._on_pose, self.diagnostics.fault)
        self._goal = ActiveGoal(node, self.inputs, self.diagnostics, self._displays)
        self._tables = TableBuilder(self.diagnostics.fault)
        self._jobs: deque[tuple[Job, Future]] = deque()
        self._stopping = False
        self._thread = threading.Thread(target=self._loop, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def set_goal(self, goal: PoseStamped) -> None:
        self._goal.replace(goal)
        self.wake()

    def cancel(self) -> None:
        self._goal.cancel()
        self.wake()

    async def run(self, job: Job) -> Path:
        """Plan for a service or an action. Raises what the job raises."""
        future = Future(executor=self._node.executor)
        self._jobs.append((job, future))
        self.wake()
        outcome = await future
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._stopping = True
        self._tables.stop()
        self.cancel()
        self._goal.output.wait_until_delivered()
        self._thread.join(1.0)

    def _on_pose(self) -> None:
        if self._goal.is_waiting:
            self.wake()

    def _loop(self) -> None:
        self._survive(self._warm_up)
        while not self._stopping:
            self._wake.clear()
            self._survive(self._work)
            self._wake.wait(TICK)

    def _survive(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            if not self._stopping:
                self._node.get_logger().debug(traceback.format_exc())
                self._goal.fail(f"internal error ({error!r}): send the goal again")
                self.inputs.reset()
                while self._jobs:
                    self._reply(PlanningError(f"internal error ({error!r}): ask again"))
                time.sleep(1.0)  # in case it is going to happen again

    def _warm_up(self) -> None:
        warm_up(with_lanes=bool(self.inputs.settings.route_graph))
        gc.freeze()  # else each full collection would walk Numba's objects, for tens of ms
        self._node.get_logger().info("Ready for goals")

    def _work(self) -> None:
        is_settled = self._goal.step()
        if self._jobs:
            try:
                self._reply(self._attempt(self._jobs[0][0]))
            except (PlanningError, ValueError) as error:
                self._reply(error.with_traceback(None))
        if self._jobs or not is_settled:
            self.wake()
        self._do_chores()

    def _attempt(self, job: Job) -> Path:
        def cancelled() -> bool:
            self._goal.guard()
            return self._stopping

        for _ in range(MOST_ATTEMPTS):
            self.inputs.catch_up()
            began = time.perf_counter()
            path = job(self.inputs.planner(), cancelled)
            self.diagnostics.planning_time = time.perf_counter() - began
            if not self.inputs.news_block(path, 0):
                return path
        raise NoPathError("the map or the settings changed under every path found: ask again")

    def _reply(self, outcome: Path | Exception) -> None:
        _, future = self._jobs.popleft()
        future.set_result(outcome)
        if executor := self._node.executor:
            executor.wake()

    def _do_chores(self) -> None:
        try:
            planner = self.inputs.planner()
        except NoMapError as error:
            self.diagnostics.lack = str(error)
            return
        if (silence := self.inputs.scan_silence()) and silence != self.diagnostics.lack:
            self._node.get_logger().warning(silence)
        self.diagnostics.lack, self.diagnostics.has_tables = silence, planner.is_prepared
        self._tables.tend(planner)
        self._displays.refresh(planner, self.inputs.frame)
