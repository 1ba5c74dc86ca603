"""The cheapest trip that may use the lanes of a route graph."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.errors import MapError
from astar_planner.model.arrays import (
    Array,
    Costs,
    GridPoints,
)
from astar_planner.planning.endpoints import Endpoint, cell_of, centre, is_clear
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.graph import GraphSearch
from astar_planner.search.route_graph import RouteGraph

STATION_SPACING = 0.5  # metres between the places where a robot may join or leave a lane
MOST_EXTRA_STATIONS = 50_000
FIRST_FLOOD = 1000  # cells
FLOOD_GROWTH = 3


class LaneRoute(NamedTuple):
    join: Endpoint
    stations: GridPoints
    costs: Costs  # from where the lanes are joined to each station
    leave: Endpoint

    def costs_along(self, points: GridPoints) -> Costs:
        """For each step of a line that follows this route: its share of the lanes' cost, or NaN."""
        first, last = (int(np.hypot(*(points - end).T).argmin()) for end in self.stations[[0, -1]])
        along = np.append(0, np.hypot(*np.diff(self.stations, axis=0).T).cumsum())
        places = np.linspace(0, along[-1], max(last - first, 0) + 1)
        costs = np.full(len(points) - 1, np.nan)
        costs[first:last] = np.diff(np.interp(places, along, self.costs))
        return costs


class Lanes:
    """Searches a graph of stations, plus the start, the goal, and edges from and to those two.

    Each such off-lane edge begins at a lower bound, and each lane as open. Only edges on the best
    route so far are priced or checked, until that route has no guess left in it.
    """

    def __init__(self, graph: RouteGraph) -> None:
        if graph.points is None:
            raise MapError("a route graph needs node positions to be driven on")
        self.graph = graph
        lengths = np.hypot(*(graph.points[graph.targets] - graph.points[graph.sources]).T)
        spacing = max(STATION_SPACING, lengths.sum() / MOST_EXTRA_STATIONS)
        counts = np.ceil(lengths / spacing).clip(1).astype(np.int64)
        self._stations, sources, targets, self._lane_of = _cut_up(graph, graph.points, counts)
        self._piece_costs = (graph.costs / np.bincount(self._lane_of))[self._lane_of]
        count = len(self._stations)
        self._start, self._goal = count, count + 1
        every = np.arange(count)
        # Edges: pieces of lanes, then joins, then leaves, then the trip that uses no lane.
        self._sources = np.concatenate([sources, np.full(count, self._start), every, [self._start]])
        self._targets = np.concatenate([targets, every, np.full(count + 1, self._goal)])
        self._search = GraphSearch(
            self._sources, self._targets, np.zeros(len(self._sources)), np.zeros((count + 2, 2))
        )

    def route(
        self, world: World, start: Endpoint, goal: Endpoint, deadline: Deadline
    ) -> LaneRoute | None:
        """None if no lane pays."""
        points = world.grid.grid_points(self._stations)
        joins, leaves = (_Access(world, self._stations, end, deadline) for end in (start, goal))
        weight = world.settings.off_lane_weight
        direct, knows_direct = math.dist(start.cell, goal.cell) * world.grid.resolution, False
        pieces, checked = self._piece_costs.copy(), np.zeros(len(self.graph.costs), bool)
        while True:
            off_lane = np.concatenate([joins.costs, leaves.costs, [direct]])
            self._search.set_costs(np.concatenate([pieces, weight * off_lane]))
            edges = self._search.edges_between(self._start, self._goal, deadline)
            assert edges is not None, "the trip without lanes is always open"
            if len(edges) <= 2:
                if knows_direct:
                    return None
                direct, knows_direct = (
                    world.search.shortest_path(start.cell, goal.cell, deadline).cost,
                    True,
                )
                continue
            lanes = np.unique(self._lane_of[edges[1:-1]])
            shut = [
                lane for lane in lanes[~checked[lanes]] if not self._is_open(world, points, lane)
            ]
            checked[lanes] = True
            if shut:
                pieces[np.isin(self._lane_of, shut)] = math.inf
                continue
            stations = self._targets[edges[:-1]]
            join, leave = joins.settle(stations[0], points), leaves.settle(stations[-1], points)
            if join and leave:
                way, costs = points[stations], np.append(0, pieces[edges[1:-1]].cumsum())
                if _is_past_first_station(world, start, way):
                    join, way, costs = start, way[1:], costs[1:]
                if _is_past_first_station(world, goal, way[::-1]):
                    leave, way, costs = goal, way[:-1], costs[:-1]
                return LaneRoute(join, way, costs, leave)

    def _is_open(self, world: World, points: GridPoints, lane: int) -> bool:
        ends = points[self.graph.sources[lane]], points[self.graph.targets[lane]]
        return is_clear(world.costmap.lenient_checker, tuple(ends[0]), tuple(ends[1]))


class _Access:
    """The cost between one end of a trip and each station: exact nearby, a lower bound beyond."""

    def __init__(self, world: World, stations: Array, end: Endpoint, deadline: Deadline) -> None:
        self._world, self._end, self._deadline = world, end, deadline
        costmap, indices = world.costmap, world.grid.flat_indices(stations)
        self._nodes = costmap.node(*np.divmod(indices.clip(0), costmap.shape[1]))
        self._usable = (indices >= 0) & (costmap.regions.of_each(self._nodes) == end.region)
        self._flood(FIRST_FLOOD)

    def settle(self, station: int, points: GridPoints) -> Endpoint | None:
        """The station, if its cost was exact. Otherwise the costs get nearer to the truth."""
        point = points.item(station, 0), points.item(station, 1)
        if not self._is_exact[station]:
            self._flood(FLOOD_GROWTH * self._effort)
        elif is_clear(self._world.costmap.lenient_checker, point, centre(cell_of(point))):
            return Endpoint(point, cell_of(point), self._end.region)
        else:
            self._usable[station], self.costs[station] = False, math.inf
        return None

    def _flood(self, effort: int) -> None:
        search, self._effort = self._world.search, effort
        costs, self._is_exact = search.costs_around(
            self._end.cell, self._nodes, effort, self._deadline
        )
        self.costs: Array = np.where(self._usable, costs, math.inf)


def _is_past_first_station(world: World, end: Endpoint, way: Array) -> bool:
    """Whether a visit to that station would be a step back for an end that is beside the lane."""
    if len(way) < 2:
        return False
    along, offset = way[1] - way[0], end.point - way[0]
    is_beside = along @ offset > 0 and offset @ offset < along @ along
    return is_beside and is_clear(world.costmap.lenient_checker, end.point, tuple(way[1]))


def _cut_up(
    graph: RouteGraph, points: GridPoints, counts: Array
) -> tuple[Array, Array, Array, Array]:
    """Station positions, the graph's own nodes first, and each piece's two stations and lane."""
    begins, spans = points[graph.sources], points[graph.targets] - points[graph.sources]
    lane = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(lane)) - (counts.cumsum() - counts)[lane]
    is_first, is_last = place == 0, place == counts[lane] - 1
    inner = (begins[lane] + spans[lane] * (place / counts[lane])[:, None])[~is_first]
    sources = np.where(is_first, graph.sources[lane], len(points) - 1 + (~is_first).cumsum())
    targets = np.where(is_last, graph.targets[lane], np.roll(sources, -1))
    return np.concatenate([points, inner]), sources, targets, lane
