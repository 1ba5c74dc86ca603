"""Keeps the landmark tables true while the map changes."""

import threading

from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.costmap.envelope.growth import (
    Growth,
    continues,
    growth_since,
    has_grown,
    known_cells,
)
from astar_planner.costmap.envelope.weights import RIM, Envelope, foreseen
from astar_planner.costmap.layers import Layers
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, Weights
from astar_planner.model.grid import GridMap
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.jumps import SearchMemory
from astar_planner.search.landmarks import (
    NO_LANDMARKS,
    Landmarks,
    build_table,
    landmark_count,
    spare_memory,
)
from astar_planner.search.memory import HUGE_PAGE_WASTE

STALE_GROWTH = 0.1  # of the known cells; past that, a growing map is due for new tables
MOST_MISSED_WINDOWS = 300
FEW_CELLS = 100_000


class Tables:
    """For one cost model. `follow` needs the planner's lock, and `build` takes it for moments."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._first_grid = self._built_for = world.grid
        self._envelope: Envelope | None = None  # lower than any weights seen since it was made
        self._table: Array | None = None
        self._missed: list[Window] | None = None  # what has changed during a build
        self._known_when_built = self._wrong_guesses = 0
        self._counted: tuple[GridMap | None, int] = None, 0

    @property
    def are_in_use(self) -> bool:
        return self._table is not None and self._world.settings.heuristic == "auto"

    def are_wanted(self, growth: float = STALE_GROWTH) -> bool:
        """Whether there are none, or the map has outgrown them by more than that share."""
        world, envelope = self._world, self._envelope
        if not landmark_count(world.costmap.weights.size, world.settings):
            return False
        if not (self.are_in_use and envelope):
            return True
        if not envelope.is_open:
            return False
        (counted, known), grid = self._counted, world.grid
        if counted is not grid:
            self._counted = _, known = grid, known_cells(grid)
        return abs(known - self._known_when_built) > growth * self._known_when_built

    def follow(self, world: World, windows: list[Window], is_static: bool) -> None:
        """After a change to the weights in those windows, or to a new world."""
        is_new, self._world, envelope = world is not self._world, world, self._envelope
        weights = world.costmap.weights
        if (missed := self._missed) is not None and len(missed) <= MOST_MISSED_WINDOWS:
            missed += windows
        offset = envelope.offset_of(world.grid) if envelope else None
        # Without tables there is only learning to do, which must not cost more than a rebuild.
        is_local = 0 < sum(window.area for window in windows) < max(weights.size // 2, FEW_CELLS)
        if not (envelope and offset):
            is_watched = is_static and is_local and not is_new and self.are_wanted()
            self._envelope = Envelope(weights.copy(), world.grid) if is_watched else None
            self._table = None
        elif self._table is None:
            envelope.lower_to(weights, offset, windows if is_local else [])
        elif envelope.lower_to(weights, offset, windows, must_tell=True):
            self._wrong_guesses += envelope.is_open
            self._table = None
        table = self._table
        world.search.use(Landmarks(table, offset) if table is not None and offset else NO_LANDMARKS)

    def build(self, lock: threading.RLock, deadline: Deadline) -> None:
        with lock:
            if not self.are_wanted(growth=0):
                return
            world, layers, rules = self._world, self._world.layers, self._world.search.rules
            missed = self._missed = []
        try:
            # An update may cut across this copy, but only within the windows that are redone below.
            weights = world.costmap.weights.copy()
            envelope, table = self._table_for(layers, weights, deadline)
            spare = spare_memory(weights.size, layers.settings, table.shape[2])
            memory = SearchMemory.measured(weights, rules, spare >= HUGE_PAGE_WASTE)
            known = known_cells(layers.grid)
            with lock:
                deadline.check()
                if self._world is not world or len(missed) > MOST_MISSED_WINDOWS:
                    missed = [Window.whole(self._world.grid.shape)]
                if self._world is world and world.search.rules is rules:
                    world.search.move_into(memory)
                    world.search.refresh(missed)
                outdated, self._table, self._envelope = self._table, table, envelope
                self._built_for, self._known_when_built, self._missed = layers.grid, known, None
                self.follow(self._world, missed, is_static=True)
            del outdated  # only now, since handing so much memory back takes a while
        finally:
            self._missed = None

    def _table_for(
        self, layers: Layers, weights: Weights, deadline: Deadline
    ) -> tuple[Envelope, Array]:
        grid, settings = layers.grid, layers.settings
        # The old tables of a growing map stay in use meanwhile, so each set gets half the memory.
        rimmed_size = (grid.shape[0] + 2 * RIM + 2) * (grid.shape[1] + 2 * RIM + 2)
        halved = landmark_count(2 * rimmed_size, settings)
        growth = self._growth_of(layers) if halved else None
        count = halved if growth else landmark_count(weights.size, settings)
        envelope = foreseen(layers, growth, deadline.check)
        if earlier := self._envelope:
            envelope.recall(earlier)
        envelope.lower_to(weights, envelope.offset_of(grid) or (0, 0), [Window.whole(grid.shape)])
        return envelope, build_table(envelope.weights, count, settings, deadline)

    def _growth_of(self, layers: Layers) -> Growth | None:
        grid, first, least_wall = layers.grid, self._first_grid, obstacle_threshold(layers.settings)
        if grid is first:
            return None
        if not continues(grid, self._built_for, least_wall):
            self._first_grid = self._built_for = grid
            self._wrong_guesses = 0
        elif has_grown(grid, first):
            return growth_since(grid, self._built_for, self._wrong_guesses)
        return None
