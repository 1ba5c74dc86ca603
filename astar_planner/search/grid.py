"""A* between two cells of a costmap."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.traffic import NO_STEP_RULES
from astar_planner.errors import NoPathError
from astar_planner.kernels import cells
from astar_planner.kernels.astar import estimate_each
from astar_planner.kernels.grid import space as grid_space
from astar_planner.kernels.grid.flood import FloodSpace
from astar_planner.kernels.grid.jumps import forget_jumps
from astar_planner.kernels.grid.space import GridSpace, trace_back
from astar_planner.model.arrays import Array, Cells
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import SearchEngine
from astar_planner.search.flood import flood_space
from astar_planner.search.landmarks import NO_LANDMARKS
from astar_planner.search.memory import MOVE, SearchMemory
from astar_planner.settings import Settings

BUCKETS_PER_CELL = 64  # more keep the heap smaller, but more of them are empty
MOST_MISSED_WINDOWS = 300  # past this, forgetting every jump holds the lock for less time


class Found(NamedTuple):
    cells: Cells  # N x 2: the (row, col) of every cell on the way
    cost: float  # metres times `cell_costs`
    expanded: int


class _Entries(NamedTuple):
    cells: Cells
    parents: Cells  # the cell that each was reached from; the search's first cell is its own
    g: Array
    h: Array
    is_open: Array  # else closed


class Exploration(_Entries):
    """What a search saw: one entry per cell that it put on the open list. Costs are in metres."""

    #: The same search after so many expansions. It can be called only by the observer.
    after: "Callable[[int], Exploration] | None" = None


Observer = Callable[[Exploration], None]


def sets_image(shape: Cell, searches: Iterable[Exploration], closed: int, opened: int) -> Array:
    """[row, col]: 0, `closed` or `opened`. Where searches overlap, the last one shows."""
    image = np.zeros(shape, np.int8)
    for each in searches:
        inside = (each.cells < shape).all(axis=1)  # the map may have shrunk since
        image[tuple(each.cells[inside].T)] = np.where(each.is_open[inside], opened, closed)
    return image


class GridSearch:
    def __init__(self, costmap: Costmap, settings: Settings) -> None:
        self.costmap = costmap
        size = costmap.weights.size
        self._jumps = np.zeros((*costmap.weights.shape, 4), np.int8)
        self._engine = SearchEngine(size, MOVE, 8, BUCKETS_PER_CELL / cells.OPEN_STEP)
        self._metres_per_unit = costmap.resolution / cells.OPEN_STEP
        self._trail = np.empty((min(size, 4 * sum(costmap.shape)), 2), np.int64)
        self._landmarks = NO_LANDMARKS
        self.rules = NO_STEP_RULES
        self.missed: list[Window] | None = None  # by a `SearchMemory` that is being measured
        self.configure(settings)

    def use(self, landmarks: Array) -> None:
        self._landmarks = landmarks
        self.configure(self._settings)

    def obey(self, rules: Array) -> None:
        self.rules = rules
        self._jumps = np.zeros(self._jumps.shape, np.int8)
        self.configure(self._settings)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        weights = self.costmap.weights.ravel()
        stride = self.costmap.stride
        eight = settings.connectivity == 8
        self._is_auto = settings.heuristic == "auto"
        fastest = GridSpace(
            weights,
            cells.ROW_STEP * stride + cells.COL_STEP,
            stride,
            self.rules,
            self._jumps.reshape(-1, 4),
            self._engine.nodes,
            self._landmarks,
            grid_space.JUMPING if eight else grid_space.FOUR_NEIGHBOURS,
            grid_space.OCTILE if eight else grid_space.MANHATTAN,
        )
        self._fastest = self._space = fastest
        self._backwards = fastest._replace(backwards=True)
        if not self._is_auto:
            self._space = fastest._replace(
                landmarks=NO_LANDMARKS,
                successor_rule=grid_space.EIGHT_NEIGHBOURS if eight else grid_space.FOUR_NEIGHBOURS,
                heuristic=grid_space.HEURISTICS.index(settings.heuristic),
            )

    def shortest_path(
        self, start: Cell, goal: Cell, deadline: Deadline, observer: Observer | None = None
    ) -> Found:
        """The cheapest way between two cells of one region."""
        source, target = self.costmap.node(*start), self.costmap.node(*goal)
        weights = self._space.weights
        # No estimate foresees a costly last stretch, so the search starts at the costlier end.
        backwards = self._is_auto and weights.item(target) > weights.item(source)
        if backwards:
            source, target = target, source
        space = self._backwards if backwards else self._space
        if not self._engine.run(space, np.array([source], np.int64), target, deadline):
            raise NoPathError(
                "the goal can be reached only by going the wrong way through a one-way zone or "
                "lane: check their directions (zones, route_graph, lane_width)"
            )
        found = self._way_to(target, backwards)
        if observer is not None:
            seen = self._exploration(target)
            seen.after = partial(self._exploration_after, space, source, target)
            observer(seen)
        return found

    def landmark_bound(self, start: Cell, goal: Cell) -> float:
        """No way between two cells costs less. It is 0 where the tables cannot tell."""
        source = self.costmap.node(*start)
        target = self.costmap.node(*goal)
        weights = self._fastest.weights
        is_blocked = cells.IMPASSABLE in (weights.item(source), weights.item(target))
        if is_blocked or not self._landmarks.size:
            return 0.0
        return self._estimates(self._fastest, np.array([source], np.int64), target).item()

    @property
    def flood_space(self) -> FloodSpace:
        return flood_space(self.costmap.weights, self._settings)._replace(rules=self.rules)

    def _way_to(self, node: int, backwards: bool) -> Found:
        """The way to a node that the last search closed."""
        space = self._space
        trail = self._trail
        nodes = self._engine.nodes
        count, cost = trace_back(space.weights, space.offsets, nodes, node, trail, not backwards)
        if count > len(trail):
            trail = np.empty((count, 2), np.int64)
            trace_back(space.weights, space.offsets, nodes, node, trail, not backwards)
        way = trail[:count] if backwards else trail[-count:]
        return Found(way.copy(), cost * self.costmap.resolution, self._engine.expanded)

    def move_into(self, memory: SearchMemory) -> None:
        self._jumps = memory.jumps
        self._engine.move_into(memory.nodes)
        missed = self.missed or []
        self.missed = None
        is_too_many = len(missed) > MOST_MISSED_WINDOWS
        self.refresh([Window.whole(self.costmap.shape)] if is_too_many else missed)
        self.configure(self._settings)

    def refresh(self, windows: list[Window]) -> None:
        """Catch up with changes to the weights in some windows."""
        by_cell = self._jumps.view(np.uint32).reshape(self.costmap.weights.shape)
        for window in windows:
            forget_jumps(by_cell, window)
        missed = self.missed
        if missed is not None and len(missed) <= MOST_MISSED_WINDOWS:
            missed += windows

    def _estimates(self, space: GridSpace, nodes: Array, target: int) -> Array:
        estimates = np.empty(len(nodes))
        estimate_each(space, nodes, target, estimates)
        return estimates * self._metres_per_unit

    def _exploration_after(
        self, space: GridSpace, source: int, target: int, expansions: int
    ) -> Exploration:
        self._engine.run(space, np.array([source], np.int64), target, Deadline(), expansions)
        return self._exploration(target)

    def _exploration(self, target: int) -> Exploration:
        nodes, is_open = self._engine.reached()
        records = self._engine.nodes[nodes]
        parents = nodes - (records["move"] >> 3) * self._space.offsets[records["move"] & 7]
        own_cells, parent_cells = (
            np.column_stack(np.divmod(each, self.costmap.stride)) - 1 for each in (nodes, parents)
        )
        g = records["g"] * self._metres_per_unit
        h = self._estimates(self._space, nodes, target)
        return Exploration(own_cells, parent_cells, g, h, is_open)
