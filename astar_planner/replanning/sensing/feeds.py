"""The newest value of a grid topic or a file, and whether it can be trusted."""

import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from astar_planner.errors import InputError
from astar_planner.model.arrays import Array
from astar_planner.model.grid import FREE, GridMap
from astar_planner.replanning.sensing.clears import Clears

LARGEST_QUICK_FILE = 250_000  # bytes; about 10 ms of parsing
TIME_TO_WITHDRAW = 0.1  # seconds for the empty path to go out, before parsing stalls every thread

Content = TypeVar("Content")


class GridFeed:
    """`grid` is the one to plan on. It lags `newest` while that may be a costmap just cleared."""

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.frame = ""
        self.map_id = 0
        self.grid: GridMap | None = None
        self.newest: GridMap | None = None
        self.refusal = ""
        self.clears = Clears()
        #: Whether a costmap, which may be blank, agrees with what else is known.
        self.vouch: Callable[[GridMap, bool], bool] = lambda _grid, _is_blank: True
        self._costmap_timeout: float | None = None
        self._heard_at = math.inf

    def expect(self, costmap_timeout: float | None) -> None:
        """None for a plain map, which stays good however long its publisher is quiet."""
        self._costmap_timeout = costmap_timeout

    @property
    def clear_pending_since(self) -> float:
        return math.inf if self._costmap_timeout is None else self.clears.pending_since

    def accept(
        self,
        grid: GridMap,
        frame: str,
        now: float,
        is_loaded: bool = False,
        stamp: float = 0.0,
        patch: Array | None = None,
    ) -> None:
        """`is_loaded` says that it comes from another file, and is no update of the last.

        `patch` holds the cells that were sent, if those were only a part of `grid`.
        """
        self.newest = grid
        self._heard_at = now
        if self._costmap_timeout is not None:
            sent = grid.occupancy if patch is None else patch
            is_blank = not sent.size or sent.min() == sent.max() <= FREE
            if not self.clears.admit(is_blank, stamp, now, self.vouch(grid, is_blank)):
                self.frame = self.frame or frame  # patches name none
                return
        if not grid.same_as(self.grid):
            if is_loaded and self.grid is not None:
                self.map_id += 1
            self.grid = grid
        self.frame = frame
        self.refusal = ""

    def refuse(self, reason: str) -> None:
        """The refused grid may have shown a new wall, so the last good one is no longer enough."""
        self.refusal = reason

    def check(self, now: float) -> None:
        """InputError if the newest grid was refused, or if it is a costmap and is out of date."""
        if self.refusal:
            raise InputError(f"the grid on {self.topic} is unusable: {self.refusal}")
        if (timeout := self._costmap_timeout) is None:
            return
        if now - self._heard_at > timeout:
            raise InputError(
                f"the costmaps on {self.topic} have stopped for costmap_timeout {timeout:g} s: "
                "check their publisher, or raise that"
            )
        if now - self.clears.pending_since > timeout:
            self.clears.stop_waiting_for_answers(asked_before=now - timeout)
            raise InputError(
                f"the costmap on {self.topic} was cleared, and not updated within costmap_timeout "
                f"{timeout:g} s: check that Nav2 has the robot's pose, or raise that"
            )


class FileFeed(Generic[Content]):
    """A file that a parameter names. ValueError at once if it is bad, unless it is slow to read.

    Parsing stalls every thread, so a slow file counts as missing until the path is withdrawn and
    the file read.
    """

    def __init__(self, name: str, load: Callable[[str], Content], may_wait: bool = True) -> None:
        self.name = name
        self._content: Future[Content | None] = Future()
        file = os.path.expanduser(name)
        if not may_wait and os.path.isfile(file) and os.path.getsize(file) > LARGEST_QUICK_FILE:
            reader = threading.Timer(TIME_TO_WITHDRAW, self._read, [load])
            reader.daemon = True
            reader.start()
        else:
            self._content.set_result(load(name) if name else None)

    def content(self) -> Content | None:
        if not self._content.done():
            raise InputError(f"still reading {self.name}")
        if error := self._content.exception():
            raise InputError(str(error) or f"{self.name}: {error!r}")
        return self._content.result()

    def _read(self, load: Callable[[str], Content]) -> None:
        try:
            self._content.set_result(load(self.name))
        except Exception as error:
            self._content.set_exception(error)
