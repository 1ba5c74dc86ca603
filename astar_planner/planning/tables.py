"""Keeps the landmark tables true while the map changes.

They are built on a lower envelope: the least weight that each cell has lately had. So they stay
lower bounds while people come and go, and only a weight below the envelope outdates them.
"""

import threading
from dataclasses import replace

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import NO_POINTS, Layers
from astar_planner.kernels.cells import IMPASSABLE, INSCRIBED, UNKNOWN
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, Weights
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.landmarks import NO_LANDMARKS, build_table, landmark_count
from astar_planner.search.memory import SearchMemory

# An update that frees this share of the blocked cells brings another map. With a greater share
# tables would be blunted by the old map, and with a lesser one a crowd would erase the envelope.
MOST_FREED_AT_ONCE = 0.25
MOST_MISSED_WINDOWS = 300  # past this, redoing the whole map holds the lock for less time


class Tables:
    """For one world. `follow` needs the planner's lock, and `build` takes it for moments."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._envelope: Weights | None = None
        self._table: Array | None = None
        self._missed: list[Window] | None = None  # what has changed during a build

    @property
    def are_in_use(self) -> bool:
        return self._table is not None and self._world.settings.heuristic == "auto"

    @property
    def are_wanted(self) -> bool:
        """Whether there are none, although the settings allow them."""
        world = self._world
        return self._table is None and bool(
            landmark_count(world.costmap.weights.size, world.settings)
        )

    def follow(self, windows: list[Window]) -> None:
        """After a change to the weights in those windows."""
        weights = self._world.costmap.weights
        missed = self._missed
        if missed is not None and len(missed) <= MOST_MISSED_WINDOWS:
            missed += windows
        if self._envelope is None:
            if windows and self.are_wanted:
                self._envelope = weights.copy()
        elif lowered := _windows_below(self._envelope, weights, windows):
            self._use(None)
            self._envelope = _lowered(self._envelope, weights, lowered)

    def build(self, lock: threading.RLock, deadline: Deadline) -> None:
        world = self._world
        with lock:
            if not self.are_wanted:
                return
            layers = world.layers
            rules = world.search.rules
            history = self._envelope
            missed = self._missed = []
        try:
            # An update may cut across this copy, but only within the windows that are redone below.
            weights = world.costmap.weights.copy()
            envelope = _without_live_obstacles(layers, deadline)
            if history is not None:
                np.minimum(envelope, history, out=envelope)
            count = landmark_count(weights.size, layers.settings)
            table = build_table(envelope, count, layers.settings, deadline)
            memory = SearchMemory.measured(weights, rules, deadline)
            with lock:
                deadline.check()
                if len(missed) > MOST_MISSED_WINDOWS:
                    missed = [Window.whole(world.grid.shape)]
                if world.search.rules is rules:
                    world.search.move_into(memory)
                    world.search.refresh(missed)
                self._missed = None
                self._envelope = envelope
                self._use(table)
                self.follow(missed)
        finally:
            self._missed = None

    def _use(self, table: Array | None) -> None:
        self._table = table
        self._world.search.use(NO_LANDMARKS if table is None else table)


def _windows_below(envelope: Weights, weights: Weights, windows: list[Window]) -> list[Window]:
    return [w for w in windows if (weights[w.bordered_cells] < envelope[w.bordered_cells]).any()]


def _lowered(envelope: Weights, weights: Weights, windows: list[Window]) -> Weights | None:
    """Changes the envelope in place. None if the weights are those of another map."""
    blocked = np.count_nonzero(envelope == IMPASSABLE)
    for window in windows:
        part = envelope[window.bordered_cells]
        np.minimum(part, weights[window.bordered_cells], out=part)
    freed = blocked - np.count_nonzero(envelope == IMPASSABLE)
    return None if freed > MOST_FREED_AT_ONCE * blocked else envelope


def _without_live_obstacles(layers: Layers, deadline: Deadline) -> Weights:
    codes = replace(layers, obstacles=NO_POINTS).codes()
    if layers.settings.map_is_costmap:
        # Nav2 writes a passing person's margin over unknown cells, which then lose their own.
        inside = codes[1:-1, 1:-1]
        inside[inside == UNKNOWN] = INSCRIBED
    costmap = Costmap(codes, layers.grid.resolution, layers.settings, deadline.check)
    costmap.refresh(layers, [Window(0, 0, 0, 0)])  # so that no update has to compile or load this
    return costmap.weights
