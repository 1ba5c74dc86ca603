"""Builds a planner's speed-up tables on a thread of its own."""

import threading
import time
from collections.abc import Callable

from astar_planner.planning.planner import Planner
from astar_planner.replanning.table_schedule import TableSchedule


class TableBuilder:
    def __init__(self, on_fault: Callable[[str], None]) -> None:
        self._on_fault = on_fault
        self._schedule = TableSchedule()
        self._thread = threading.Thread()
        self._source: object = None
        self._planner: Planner | None = None

    def tend(self, planner: Planner) -> None:
        """Call often. Starts a build when one is needed and due."""
        self._planner = planner
        source = id(planner), planner.static_revision
        if source != self._source:
            self._source = source
            self._schedule.note_change(time.monotonic())
        if self._thread.is_alive() or planner.is_prepared:
            return
        if self._schedule.is_due(time.monotonic()):
            self._thread = threading.Thread(target=self._build, args=[planner], daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._planner = None

    def _build(self, planner: Planner) -> None:
        began = time.monotonic()
        try:
            planner.prepare(cancelled=lambda: self._planner is not planner)
        except MemoryError:
            self._on_fault("No memory for the speed-up tables: lower max_table_memory")
        self._schedule.note_attempt(began, time.monotonic())
