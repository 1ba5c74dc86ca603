"""Keeps the landmark tables true while the map changes.

They are built on a lower envelope: the cheapest value that each cell has lately had. So they stay
lower bounds while people come and go, and only a value below the envelope outdates them.
"""

import threading
from dataclasses import replace

import numpy as np

from astar_planner.costmap.cost_model import legend_of
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import NO_POINTS, Layers
from astar_planner.kernels.cells import INSCRIBED, UNKNOWN
from astar_planner.kernels.costmap.envelope import lower_envelope
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, Occupancy, Weights
from astar_planner.model.grid import GridMap
from astar_planner.search.deadline import Deadline
from astar_planner.search.landmarks import NO_LANDMARKS, build_table, landmark_count
from astar_planner.search.memory import SearchMemory

# An update that frees this share of the walls brings another map. With a greater share tables
# would be blunted by the old map, and with a lesser one a crowd would erase the envelope.
MOST_FREED_AT_ONCE = 0.25


class Tables:
    """For one world. `follow` and `check` need the planner's lock, and `build` takes it briefly."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._envelope: Occupancy | None = None
        self._table: Array | None = None
        self._basis: Layers | None = None  # of the table or of its build, until that is outdated
        self._checked = world.grid
        self._have_lasted = False
        world.check_tables = self.check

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

    def follow(self, old: Layers) -> None:
        """After the world's layers have replaced those.

        Once tables have outlasted a new map, later ones are read only when the tables are needed.
        """
        layers = self._world.layers
        if self._basis and _lifts_rules(layers, self._basis):
            self._retire()
        if layers.grid is not old.grid and not self._have_lasted:
            self.check()
            self._have_lasted = self._table is not None

    def check(self) -> None:
        """Retire them if the map has a cell below the envelope."""
        layers = self._world.layers
        if layers.grid is not self._checked:
            self._checked = layers.grid
            if self._lower_envelope(layers):
                self._retire()

    def build(self, lock: threading.RLock, deadline: Deadline) -> None:
        world = self._world
        with lock:
            self.check()
            if not self.are_wanted:
                return
            world.catch_up()
            basis = self._basis = world.layers
            self._lower_envelope(basis)
            if self._envelope is None:
                self._envelope = basis.grid.occupancy.copy()
            envelope = GridMap(self._envelope, basis.grid.resolution, basis.grid.origin)
            search = world.search
            rules = search.rules
            search.missed = []
        try:
            # An update may cut across this copy, but only within the windows that are missed.
            weights = world.costmap.weights.copy()
            least = _weights_of(replace(basis, grid=envelope, obstacles=NO_POINTS), deadline)
            count = landmark_count(weights.size, basis.settings)
            table = build_table(least, count, basis.settings, deadline)
            memory = SearchMemory.measured(weights, rules, deadline)
            with lock:
                deadline.check()
                if search.rules is rules:
                    search.move_into(memory)
                if self._basis is basis:
                    self._table = table
                    search.use(table)
        finally:
            search.missed = None

    def _retire(self) -> None:
        if self._table is not None:
            self._world.search.use(NO_LANDMARKS)
        self._table = None
        self._basis = None
        self._have_lasted = False

    def _lower_envelope(self, layers: Layers) -> bool:
        """Returns whether any cell was below it. It begins with the map's first change."""
        occupancy = layers.grid.occupancy
        envelope = self._envelope
        if envelope is None:
            if self.are_wanted:
                self._envelope = occupancy.copy()
            return False
        legend = legend_of(layers.settings)
        is_costmap = layers.settings.map_is_costmap
        unknown_rank = 2 * (legend.inscribed if is_costmap else legend.least_wall)
        if layers.settings.allow_unknown:
            unknown_rank -= 1
        lowered, freed = lower_envelope(envelope, occupancy, legend.least_wall, unknown_rank)
        if freed:
            edge = 2 * sum(envelope.shape)
            walls = edge + freed + np.count_nonzero(envelope >= legend.least_wall)
            if freed > MOST_FREED_AT_ONCE * walls:
                self._envelope = None
        return lowered > 0


def _lifts_rules(layers: Layers, basis: Layers) -> bool:
    """Whether a mask or zones have gone or been replaced, which may make any cell cheaper."""
    has_same_mask = basis.keepout is None or basis.keepout is layers.keepout
    has_same_zones = basis.zones is None or basis.zones is layers.zones
    return not (has_same_mask and has_same_zones)


def _weights_of(layers: Layers, deadline: Deadline) -> Weights:
    codes = layers.codes()
    if layers.settings.map_is_costmap:
        # Nav2 writes a passing person's margin over unknown cells, which then lose their own.
        inside = codes[1:-1, 1:-1]
        inside[inside == UNKNOWN] = INSCRIBED
    return Costmap(codes, layers.grid.resolution, layers.settings, deadline.check).weights
