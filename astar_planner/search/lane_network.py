"""The lanes of a route graph, cut into pieces and laid over a costmap as bridges for a flood."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.errors import MapError
from astar_planner.kernels.cells import IMPASSABLE
from astar_planner.kernels.collision.line_of_sight import NO_RULES
from astar_planner.kernels.grid.bridges import check_bridges
from astar_planner.kernels.grid.flood import Bridges, FloodSpace, descend
from astar_planner.model.arrays import Array, Costs, GridPoints, Nodes, WorldPoints, WrongWays
from astar_planner.model.grid import GridMap
from astar_planner.search.bypasses import Links, closed_stretches, sidesteps
from astar_planner.search.flood import UNITS_PER_CELL
from astar_planner.search.route_graph import RouteGraph

STATION_SPACING = 0.5  # metres between the places where a robot may join or leave a lane
MOST_EXTRA_STATIONS = 50_000  # past this they are spread wider, to keep checks quick
DEAREST_BRIDGE = 2**50  # sums of these stay within 64 bits


class Pieces(NamedTuple):
    stations: WorldPoints  # the graph's own nodes come first
    sources: Nodes
    targets: Nodes
    costs: Costs


def cut_up(graph: RouteGraph) -> Pieces:
    if (points := graph.points) is None:
        raise MapError("a route graph needs node positions to be driven on")
    begins = points[graph.sources]
    spans = points[graph.targets] - points[graph.sources]
    lengths = np.hypot(*spans.T)
    spacing = max(STATION_SPACING, lengths.sum() / MOST_EXTRA_STATIONS)
    counts = np.ceil(lengths / spacing).clip(1).astype(np.int64)
    lane = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(lane)) - (counts.cumsum() - counts)[lane]
    is_first = place == 0
    is_last = place == counts[lane] - 1
    inner = (begins[lane] + spans[lane] * (place / counts[lane])[:, None])[~is_first]
    sources = np.where(is_first, graph.sources[lane], len(points) - 1 + (~is_first).cumsum())
    targets = np.where(is_last, graph.targets[lane], np.roll(sources, -1))
    return Pieces(np.concatenate([points, inner]), sources, targets, (graph.costs / counts)[lane])


class LaneNetwork:
    """Each station is a node after the cells. Bridges are the pieces, bypasses round those that
    are closed, and lines to cells' centres.

    Lanes are made cheaper by `off_lane_weight`, so that cells cost what they do in any flood.
    """

    def __init__(self, pieces: Pieces, grid: GridMap, costmap: Costmap, weight: float) -> None:
        self._costmap = costmap
        self._revision = -1
        self._wrong_ways = NO_RULES
        self.points: GridPoints = grid.grid_points(pieces.stations)
        indices = grid.flat_indices(pieces.stations)
        count = len(pieces.stations)
        on_map = np.flatnonzero(indices >= 0)
        usable = (indices[pieces.sources] >= 0) & (indices[pieces.targets] >= 0)
        self._ends = np.concatenate([self.points, np.floor(self.points) + 0.5])
        self._firsts = np.concatenate([pieces.sources[usable], on_map, on_map + count])
        self._lasts = np.concatenate([pieces.targets[usable], on_map + count, on_map])
        to_centres = np.hypot(*(self._ends[:count] - self._ends[count:])[on_map].T)
        in_cells = [pieces.costs[usable] / weight / grid.resolution, to_centres, to_centres]
        costs = (np.concatenate(in_cells) * UNITS_PER_CELL).round().clip(1, DEAREST_BRIDGE)

        self.first_station = costmap.weights.size
        cells = costmap.node(*np.divmod(indices, grid.shape[1]))
        nodes = np.concatenate([self.first_station + np.arange(count), cells])
        order = np.argsort(nodes[self._firsts], kind="stable")
        self._firsts = self._firsts[order]
        self._lasts = self._lasts[order]
        sources, targets = nodes[self._firsts], nodes[self._lasts]
        leave_from = np.zeros(self.first_station + count, np.uint8)
        leave_from[sources] = 1
        self._all = Bridges(leave_from, sources, targets, costs[order].astype(np.int64))
        self._is_piece = np.maximum(self._firsts, self._lasts) < count
        self._pieces = Links(self._firsts, self._lasts, self._all.costs).only(self._is_piece)
        self._units_per_cell = UNITS_PER_CELL / weight
        self._most_from_one = _most_alike(sources)

    def over(self, space: FloodSpace, wrong_ways: WrongWays) -> FloodSpace:
        """The costmap's own space, plus the bridges that are clear as things stand."""
        if self._revision != self._costmap.revision or self._wrong_ways is not wrong_ways:
            self._revision = self._costmap.revision
            self._wrong_ways = wrong_ways
            self._check()
        return space._replace(bridges=self._open, most_successors=self._most_successors)

    def bypasses_on(self, stations: Nodes) -> list[int]:
        """The places in a run that are reached by a bypass."""
        known = self._bypasses.sources * len(self.points) + self._bypasses.targets
        steps = stations[:-1] * len(self.points) + stations[1:]
        return (np.flatnonzero(np.isin(steps, known)) + 1).tolist() if len(known) else []

    def close_bypass(self, source: int, target: int) -> None:
        """Until the costmap changes."""
        sources, targets, _ = self._bypasses
        self._open_with(self._bypasses.only((sources != source) | (targets != target)))

    def runs_to(self, space: FloodSpace, costs: Array, goal: int) -> list[Nodes]:
        """After a flood: the stations of each stretch of lanes on the way to a cell, in order."""
        _, sources, targets, bridge_costs = space.bridges
        was_taken = costs[sources] == costs[targets] - bridge_costs
        order = np.argsort(targets[was_taken])
        children = targets[was_taken][order].data
        parents = sources[was_taken][order].data
        runs = []
        node = descend(space, costs, goal)
        while costs[node]:
            run = []
            while (node := parents[bisect_left(children, node)]) >= self.first_station:
                run.append(node - self.first_station)
            runs.append(np.array(run[::-1]))
            node = descend(space, costs, node)
        return runs[::-1]

    def _check(self) -> None:
        checker = self._costmap.lenient_checker
        is_open = np.empty(len(self._firsts), bool)
        ruled = checker._replace(wrong_ways=self._wrong_ways)
        check_bridges(checker, ruled, self._ends, self._firsts, self._lasts, is_open)
        for nodes in (self._all.sources, self._all.targets):
            is_blocked = checker.weights.take(nodes, mode="clip") == IMPASSABLE
            is_open &= ~is_blocked | (nodes >= self.first_station)
        self._is_open = is_open
        #: For each station, whether a grid search can begin or end there.
        self.is_clear = np.zeros(len(self.points), bool)
        self.is_clear[self._firsts[is_open & (self._lasts >= len(self.points))]] = True
        closed = closed_stretches(self._pieces, is_open[self._is_piece], self.is_clear)
        aside = sidesteps(checker, self.points, closed, self._costmap.resolution)
        sources, targets, costs = closed.only(aside < np.inf)
        extra = (2 * aside[aside < np.inf] * self._units_per_cell).astype(np.int64)
        self._open_with(Links(sources, targets, (costs + extra).clip(max=DEAREST_BRIDGE)))

    def _open_with(self, bypasses: Links) -> None:
        self._bypasses = bypasses
        first = self.first_station
        bridges = [each[self._is_open] for each in self._all[1:]]
        added = bypasses.sources + first, bypasses.targets + first, bypasses.costs
        places = bridges[0].searchsorted(added[0])
        self._open = Bridges(self._all.leave_from, *map(np.insert, bridges, [places] * 3, added))
        self._most_successors = 8 + self._most_from_one + _most_alike(bypasses.sources)


def _most_alike(nodes: Nodes) -> int:
    return int(np.unique(nodes, return_counts=True)[1].max(initial=0))
