"""Keeps the landmark tables true while the map changes."""

import threading

import numpy as np

from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.costmap.envelope import RIM, Envelope, foreseen
from astar_planner.model.arrays import Array
from astar_planner.model.grid import FREE, GridMap
from astar_planner.model.window import Window, windows_where_different
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import SearchMemory
from astar_planner.search.landmarks import (
    NO_LANDMARKS,
    Landmarks,
    build_table,
    landmark_count,
    spare_memory,
)
from astar_planner.search.memory import HUGE_PAGE_WASTE

LEAST_GROWTH = 0.01  # of the known cells, for a map to count as growing
STALE_GROWTH = 0.1  # and for its tables to be worth building again
WALLS_SAMPLED, WALLS_IN_COMMON = 2000, 0.6


class Tables:
    """For one cost model. Call it under the planner's lock, except for `build`."""

    def __init__(self, world: World) -> None:
        self._world, self._first_grid = world, world.grid
        self._envelope: Envelope | None = None
        self._table: Array | None = None
        self._known_when_built = 0
        self._counted: tuple[GridMap | None, int] = None, 0

    @property
    def are_in_use(self) -> bool:
        return self._table is not None and self._world.settings.heuristic == "auto"

    @property
    def are_wanted(self) -> bool:
        """Whether there are none, or the map has outgrown them."""
        world, envelope = self._world, self._envelope
        if not (self.are_in_use and envelope):
            return landmark_count(world.costmap.weights.size, world.settings) > 0
        then = self._known_when_built
        return envelope.is_open and abs(self._known_cells(world.grid) - then) > STALE_GROWTH * then

    def follow(self, world: World, windows: list[Window], is_static: bool) -> None:
        """After a change to the weights in those windows, or to a new world."""
        is_new, self._world = world is not self._world, world
        weights = world.costmap.weights
        offset = self._envelope.offset_of(world.grid) if self._envelope else None
        if not (self._envelope and offset):
            is_watched = is_static and windows and not is_new and self.are_wanted
            self._envelope = Envelope(weights.copy(), world.grid) if is_watched else None
            self._table = None
        elif self._envelope.lower_to(weights, offset, windows):
            self._table = None
        table = self._table
        world.search.use(Landmarks(table, offset) if table is not None and offset else NO_LANDMARKS)

    def build(self, lock: threading.RLock, deadline: Deadline) -> None:
        """Takes the lock only for moments."""
        with lock:
            if not self.are_wanted:
                return
            world, layers, earlier = self._world, self._world.layers, self._envelope
            weights, rules = world.costmap.weights.copy(), world.search.rules
        grid, settings = layers.grid, layers.settings
        is_growing = self._has_grown_into(grid, obstacle_threshold(settings))
        # The old tables of a growing map stay in use meanwhile, so each set gets half the memory.
        rimmed_size = (grid.shape[0] + 2 * RIM + 2) * (grid.shape[1] + 2 * RIM + 2)
        count = landmark_count(2 * rimmed_size, settings) * is_growing
        envelope = foreseen(layers, is_growing=count > 0)
        count = count or landmark_count(weights.size, settings)
        if earlier:
            envelope.recall(earlier)
        envelope.lower_to(weights, envelope.offset_of(grid) or (0, 0), [Window.whole(grid.shape)])
        table = build_table(envelope.weights, count, settings, deadline)
        memory = SearchMemory.measured(
            weights, rules, spare_memory(weights.size, settings, count) >= HUGE_PAGE_WASTE
        )
        known = self._known_cells(grid)
        with lock:
            deadline.check()
            if self._world is world and world.search.rules is rules:
                world.search.move_into(memory)
                inside = weights[1:-1, 1:-1], world.costmap.weights[1:-1, 1:-1]
                world.search.refresh(windows_where_different(*inside, 0))
            outdated = self._table  # freed once the lock is
            self._envelope, self._table, self._known_when_built = envelope, table, known
            self.follow(self._world, [Window.whole(self._world.grid.shape)], is_static=True)
        del outdated

    def _has_grown_into(self, grid: GridMap, least_wall: int) -> bool:
        """Whether this is the first map still, as SLAM or a rolling window would change it."""
        first = self._first_grid
        if first is grid:
            return False
        if first.resolution != grid.resolution or not _has_walls_of(grid, first, least_wall):
            self._first_grid = grid
            return False
        known_at_first = int(np.count_nonzero(first.occupancy >= FREE))
        has_seen_more = self._known_cells(grid) > (1 + LEAST_GROWTH) * known_at_first
        return has_seen_more or not grid.same_geometry(first)

    def _known_cells(self, grid: GridMap) -> int:
        counted, count = self._counted
        if counted is not grid:
            self._counted = _, count = grid, int(np.count_nonzero(grid.occupancy >= FREE))
        return count


def _has_walls_of(grid: GridMap, earlier: GridMap, least_wall: int) -> bool:
    """Whether most walls of an earlier map are still there, give or take a cell."""
    walls = np.flatnonzero(earlier.occupancy >= least_wall)
    rows, cols = np.divmod(walls[:: len(walls) // WALLS_SAMPLED + 1], earlier.shape[1])
    shifts = np.array([-0.5, 0.5, 1.5])
    x, y = np.broadcast_arrays(cols + shifts[:, None, None], rows + shifts[:, None])
    places = grid.flat_indices(np.column_stack(earlier.to_world(x.ravel(), y.ravel())))
    is_kept = (places < 0) | (grid.occupancy.take(places) >= least_wall)
    return is_kept.reshape(9, len(rows)).any(axis=0).sum() >= WALLS_IN_COMMON * len(rows)
