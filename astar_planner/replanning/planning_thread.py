"""The thread that owns the `Planner`, so that no search keeps the supervisor from its checks."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import Any

from astar_planner.errors import PlanningError
from astar_planner.planning.planner import Planner
from astar_planner.planning.warm_up import warm_up, warm_up_replans
from astar_planner.replanning.snapshot import Scene
from astar_planner.replanning.table_schedule import TableSchedule
from astar_planner.search.deadline import Cancelled
from astar_planner.settings import Settings

logger = logging.getLogger(__name__)

Work = Callable[[Planner, Cancelled], Any]


class Job:
    """Some work on a planner that is in step with `scene`."""

    def __init__(self, scene: Scene | None) -> None:
        self.scene, self.seconds = scene, 0.0
        self.future: Future[Any] = Future()
        self.unwanted = threading.Event()

    def advance(self, seconds: float) -> bool:
        """Give it a slice of time, and return whether it is done."""
        return self.future.done() or bool(wait([self.future], seconds).done)


class PlanningThread:
    """Jobs run in order, on `executor`'s one thread. Tables are built on `table_executor`'s."""

    def __init__(self, executor: Executor, table_executor: Executor | None = None) -> None:
        self._executor, self._table_executor = executor, table_executor
        self._planner: Planner | None = None
        self._compiled_for: object = None
        self._newest = Job(None)
        self._newest.future.set_result(None)
        self._schedule, self._scheduled_for = TableSchedule(), (0, 0)
        self._build: Future[tuple[float, float]] | None = None

    @property
    def has_tables(self) -> bool:
        return bool((planner := self._planner) and planner.has_tables)

    @property
    def is_ready(self) -> bool:
        """Whether the first compile is over."""
        return self._compiled_for is not None

    def stop(self) -> None:
        self._newest.unwanted.set()
        self._planner = None

    def compile(self, settings: Settings, with_lanes: bool) -> Future[None]:
        return self._executor.submit(self._compile, settings, with_lanes)

    def submit(self, scene: Scene, work: Work) -> Job:
        job = self._newest = Job(scene)
        job.future = self._executor.submit(self._run, job, scene, work)
        return job

    def keep_house(self, scene: Scene) -> None:
        """While there is no other work: absorb changes, and start a build of the tables."""
        if not self._newest.future.done():
            return
        if scene is not self._newest.scene:
            self.submit(scene, lambda _planner, _cancelled: None)
        if self._table_executor is not None and (planner := self._planner):
            self._tend_tables(planner, self._table_executor)

    def _tend_tables(self, planner: Planner, executor: Executor) -> None:
        if self._scheduled_for != (source := (id(planner), planner.static_revision)):
            self._scheduled_for = source
            self._schedule.note_change(time.monotonic())
        if self._build is not None and self._build.done():
            self._schedule.note_attempt(*self._build.result())
            self._build = None
        if not (self._build or planner.is_prepared) and self._schedule.is_due(time.monotonic()):
            self._build = executor.submit(self._prepare, planner)

    def _prepare(self, planner: Planner) -> tuple[float, float]:
        began = time.monotonic()
        try:
            planner.prepare(cancelled=lambda: self._planner is not planner)
        except MemoryError:
            logger.warning("No memory for the landmark tables: lower max_table_memory")
        return began, time.monotonic()

    def _compile(self, settings: Settings, with_lanes: bool) -> None:
        """Plans now, since the supervisor's own checks must never wait for the compiler."""
        kind = settings.is_shaped, with_lanes
        if self._compiled_for != kind:
            gc.disable()  # each collection would walk Numba's objects, for tens of ms
            try:
                warm_up_replans(settings, with_lanes)
            finally:
                gc.freeze()
                gc.enable()
            self._compiled_for = kind
            if self._table_executor is not None:
                self._table_executor.submit(warm_up, settings, with_lanes)

    def _run(self, job: Job, scene: Scene, work: Work) -> Any:
        self._compile(scene.settings, scene.route_graph is not None)
        try:
            planner = self._planner = _in_step(self._planner, scene)
            began = time.perf_counter()
            try:
                return work(planner, job.unwanted.is_set)
            finally:
                job.seconds = time.perf_counter() - began
        except Exception as error:
            if not isinstance(error, PlanningError | ValueError):
                self._planner = None  # it may be half updated
            raise


def _in_step(planner: Planner | None, scene: Scene) -> Planner:
    if planner is None or (planner.settings != scene.settings and planner.grid is not scene.grid):
        planner = Planner(scene.grid, scene.settings)  # either change alone might be refused
    planner.update_settings(scene.settings)
    planner.update_map(scene.grid)
    planner.update_keepout(scene.keepout)
    planner.update_route_graph(scene.route_graph)
    planner.update_zones(scene.zones)
    planner.update_obstacles(scene.obstacles)
    return planner
