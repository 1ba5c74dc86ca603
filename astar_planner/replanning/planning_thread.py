"""The thread that owns the `Planner`, so that no search keeps the supervisor from its checks."""

import gc
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import Any, NamedTuple

from astar_planner.errors import PlanningError
from astar_planner.planning.planner import Planner
from astar_planner.planning.warm_up import warm_up, warm_up_replans
from astar_planner.replanning.sensing.snapshot import Scene
from astar_planner.search.deadline import Cancelled
from astar_planner.settings import Settings

logger = logging.getLogger(__name__)

SLICE = 0.005  # seconds that a step waits for a new search; Nav2 wants an acknowledgement in 20 ms
# A replan that is done within both replaces the path without a stop. More delays a withdrawal.
REPLAN_SECONDS = 0.08
REPLAN_CPU_SECONDS = 0.025
SHORTEST_TABLE_REST = 2.0  # seconds between builds; less has tables sooner after a change
REST_PER_TABLE_BUILD = 20  # so that a map that keeps changing takes a twentieth of a core


class Context(NamedTuple):
    """What work is given. Only the thread changes the planner."""

    planner_for: Callable[[Scene], Planner]
    cancelled: Cancelled


Work = Callable[[Context], Any]


class Job:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.seconds = 0.0  # that the work took
        self.future: Future[Any] = Future()
        self.unwanted = threading.Event()

    def wait(self, is_urgent: bool) -> None:
        """Block until it is done, but only for a moment."""
        ends = time.monotonic() + REPLAN_SECONDS
        cpu_ends = time.process_time() + REPLAN_CPU_SECONDS
        while not wait([self.future], SLICE).done:
            if not (is_urgent and time.monotonic() < ends and time.process_time() < cpu_ends):
                return


class PlanningThread:
    """Jobs run in order, on `executor`'s one thread. Tables are built on `table_executor`'s."""

    def __init__(
        self,
        executor: Executor,
        table_executor: Executor | None = None,
        stopwatch: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.is_compiling = True  # or loading kernels that were compiled before; jobs wait
        self._executor = executor
        self._table_executor = table_executor
        self._stopwatch = stopwatch
        self._planner: Planner | None = None
        self._scene: Scene | None = None  # that the planner is in step with
        self._compiled_for: tuple[bool, bool] | None = None
        self._newest: Job | None = None
        self._build: Future[float] | None = None
        self._next_build = -math.inf

    @property
    def has_tables(self) -> bool:
        return bool((planner := self._planner) and planner.tables.are_in_use)

    def stop(self) -> None:
        if self._newest is not None:
            self._newest.unwanted.set()
        self._planner = None

    def compile(self, settings: Settings, with_lanes: bool) -> Future[None]:
        return self._executor.submit(self._compile, settings, with_lanes)

    def submit(self, scene: Scene, work: Work) -> Job:
        job = Job(scene)
        job.future = self._executor.submit(self._run, job, work)
        self._newest = job
        return job

    def use_idle_time(self, scene: Scene, now: float) -> None:
        """Unless there is other work: absorb changes, and start a build of the tables."""
        if self._newest is not None and not self._newest.future.done():
            return
        is_new = self._newest is None or scene is not self._newest.scene
        if is_new and not self._can_wait(scene):
            self.submit(scene, lambda _context: None)
        if self._build is not None and self._build.done():
            rest = REST_PER_TABLE_BUILD * self._build.result()
            self._next_build = now + max(rest, SHORTEST_TABLE_REST)
            self._build = None
        planner = self._planner
        is_due = self._build is None and now >= self._next_build
        if is_due and self._table_executor and planner and planner.tables.are_wanted:
            self._build = self._table_executor.submit(self._build_tables, planner)

    def _can_wait(self, scene: Scene) -> bool:
        """Whether it is only the next of a stream of costmaps, which no tables are waiting for."""
        planner = self._planner
        if not planner or planner.tables.are_wanted or not scene.settings.map_is_costmap:
            return False
        is_alike = planner.settings is scene.settings and planner.route_graph is scene.route_graph
        return is_alike and planner.grid.same_geometry(scene.grid)

    def _build_tables(self, planner: Planner) -> float:
        """Returns the seconds that it took."""
        began = self._stopwatch()
        try:
            planner.prepare(cancelled=lambda: self._planner is not planner)
        except MemoryError:
            logger.warning("No memory for the landmark tables: lower max_table_memory")
        return self._stopwatch() - began

    def _compile(self, settings: Settings, with_lanes: bool) -> None:
        """Plans now, since the supervisor's own checks must never wait for the compiler."""
        kind = settings.is_shaped, with_lanes
        if self._compiled_for != kind:
            self.is_compiling = True
            gc.disable()  # each collection would walk Numba's objects, for tens of ms
            try:
                warm_up_replans(settings, with_lanes)
            finally:
                gc.freeze()
                gc.enable()
                self.is_compiling = False
            self._compiled_for = kind
            if self._table_executor is not None:
                self._table_executor.submit(warm_up, settings, with_lanes)

    def _run(self, job: Job, work: Work) -> Any:
        self._compile(job.scene.settings, job.scene.route_graph is not None)
        try:
            self._planner_for(job.scene)
            began = self._stopwatch()
            try:
                return work(Context(self._planner_for, job.unwanted.is_set))
            finally:
                job.seconds = self._stopwatch() - began
        except (PlanningError, ValueError):
            raise
        except Exception:
            self._planner = None  # it may be half updated
            raise

    def _planner_for(self, scene: Scene) -> Planner:
        planner = self._planner
        if planner is not None and scene is self._scene:
            return planner
        if not planner or (planner.settings != scene.settings and planner.grid is not scene.grid):
            planner = Planner(scene.grid, scene.settings)  # either change alone might be refused
        self._scene = None
        planner.update_settings(scene.settings)
        planner.update_map(scene.grid)
        planner.update_keepout(scene.keepout)
        planner.update_route_graph(scene.route_graph)
        planner.update_zones(scene.zones)
        planner.update_obstacles(scene.obstacles)
        self._planner = planner
        self._scene = scene
        return planner
