"""The newest value of a grid topic or a file, and whether it can be trusted."""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from itertools import pairwise
from typing import Generic, TypeVar

from astar_planner.errors import InputError
from astar_planner.model.grid import GridMap

SHORTEST_SILENCE = 2.0  # seconds before a stream of grids counts as stopped
MISSED_PERIODS = 3
# So many grids, at least so many seconds apart, make a stream. Any map may be edited a few times.
COSTMAP_STREAM, MAP_STREAM = (5, 0.1), (10, 0.4)
LARGEST_QUICK_FILE = 250_000  # bytes; about 10 ms of parsing
TIME_TO_WITHDRAW = 0.1

Content = TypeVar("Content")


class GridFeed:
    def __init__(self, topic: str) -> None:
        self.topic, self.frame, self.map_id = topic, "", 0
        self.grid: GridMap | None = None
        self.refusal = ""
        self._beats: deque[float] = deque(maxlen=MAP_STREAM[0])
        self._heard_at, self._period = 0.0, 0.0

    def accept(self, grid: GridMap, frame: str, now: float, is_loaded: bool = False) -> None:
        """`is_loaded` says that it comes from another file, and is no update of the last."""
        if is_loaded:  # one file after another makes no stream
            self._beats.clear()
            self._period = 0.0
        if not grid.same_as(self.grid):
            self.map_id += is_loaded and self.grid is not None
            self.grid = grid
        self.frame, self.refusal, self._heard_at = frame, "", now

    def refuse(self, reason: str) -> None:
        """The refused grid may have shown a new wall, so the last good one is no longer enough."""
        self.refusal = reason

    def check(self, now: float, is_costmap: bool = False) -> None:
        """InputError if the newest grid was refused, or a stream of them has stopped."""
        if self.refusal:
            raise InputError(f"the grid on {self.topic} is unusable: {self.refusal}")
        self._learn_period(is_costmap)
        silence = now - self._heard_at
        if self._period and silence > max(SHORTEST_SILENCE, MISSED_PERIODS * self._period):
            raise InputError(
                f"the grids on {self.topic} came every {self._period:.1f} s and have stopped: "
                "check their publisher"
            )

    def _learn_period(self, is_costmap: bool) -> None:
        count, spacing = COSTMAP_STREAM if is_costmap else MAP_STREAM
        if self._beats and self._heard_at < self._beats[-1] + spacing:
            return
        self._beats.append(self._heard_at)
        gaps = [later - earlier for earlier, later in pairwise(list(self._beats)[-count:])]
        if len(gaps) == count - 1 and max(gaps) <= MISSED_PERIODS * min(gaps):
            self._period = max(gaps)
        elif not is_costmap:  # a costmap that has streamed once is live for good
            self._period = 0.0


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
