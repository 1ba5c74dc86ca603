"""The cheapest trip that may use the lanes of a route graph."""

import math

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.endpoints import Endpoint, cell_of, centre, is_clear
from astar_planner.core.graph_search import GraphSearch
from astar_planner.core.inspection import grid_points
from astar_planner.core.route_graph import RouteGraph
from astar_planner.core.world import World
from astar_planner.errors import MapError
from astar_planner.kernels.compiler import Array

STATION_SPACING = 0.5  # metres between the places where a robot may join or leave a lane
MOST_EXTRA_STATIONS = 50_000


class Lanes:
    """Searches a graph of stations, plus the start, the goal, and edges from and to those two.

    Each such off-lane edge begins at a lower bound, and each lane as open. Only edges on the best
    route so far are searched or checked, until that route has no guess left in it.
    """

    def __init__(self, graph: RouteGraph) -> None:
        if graph.points is None:
            raise MapError("a route graph needs node positions to be driven on")
        self.graph = graph
        self._stations, sources, targets, self._lane_of = _cut_into_pieces(graph, graph.points)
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
    ) -> tuple[Endpoint, Array, Endpoint] | None:
        """Where to join, the stations in grid coordinates, and where to leave, if lanes pay."""
        points = grid_points(world, self._stations)
        costs = self._optimistic_costs(world, start, goal)
        pieces, weight = len(self._piece_costs), world.settings.off_lane_weight

        def endpoint(node: int) -> Endpoint:
            if node >= self._start:
                return start if node == self._start else goal
            point = points.item(node, 0), points.item(node, 1)
            return Endpoint(point, cell_of(point), start.region)

        known_edges: set[int] = set()
        known_lanes: set[int] = set()
        while True:
            self._search.set_costs(costs)
            edges = self._search.edges_between(self._start, self._goal, deadline)
            assert edges is not None, "the trip without lanes is always open"
            new_lanes = set(self._lane_of[edges[1:-1]].tolist()) - known_lanes
            new_edges = {edges.item(0), edges.item(-1)} - known_edges
            if not new_lanes and not new_edges:
                break
            known_lanes |= new_lanes
            if shut := [lane for lane in new_lanes if not self._is_open(world, points, lane)]:
                costs[:pieces][np.isin(self._lane_of, shut)] = math.inf
                continue
            known_edges |= new_edges
            for edge in new_edges:
                ends = endpoint(self._sources[edge]), endpoint(self._targets[edge])
                costs[edge] = weight * _off_lane_cost(world, *ends, deadline)
        if len(edges) <= 2:
            return None
        stations = self._targets[edges[:-1]]
        return endpoint(stations[0]), points[stations], endpoint(stations[-1])

    def _optimistic_costs(self, world: World, start: Endpoint, goal: Endpoint) -> Array:
        costmap, indices = world.costmap, world.grid.flat_indices(self._stations)
        nodes = costmap.node(*np.divmod(indices.clip(0), costmap.shape[1]))
        usable = (indices >= 0) & (costmap.regions.of_each(nodes) == start.region)
        joins, leaves = (
            np.where(usable, world.search.lower_bounds(nodes, end.cell), math.inf)
            for end in (start, goal)
        )
        direct = world.search.lower_bounds(np.array([costmap.node(*start.cell)]), goal.cell)
        off_lane = np.concatenate([joins, leaves, direct]) * world.settings.off_lane_weight
        return np.concatenate([self._piece_costs, off_lane])

    def _is_open(self, world: World, points: Array, lane: int) -> bool:
        ends = points[self.graph.sources[lane]], points[self.graph.targets[lane]]
        return is_clear(world.costmap.lenient_terrain, tuple(ends[0]), tuple(ends[1]))


def _off_lane_cost(world: World, start: Endpoint, goal: Endpoint, deadline: Deadline) -> float:
    terrain = world.costmap.lenient_terrain
    if not all(is_clear(terrain, end.point, centre(end.cell)) for end in (start, goal)):
        return math.inf
    return world.search.between(start.cell, goal.cell, deadline).cost


def _cut_into_pieces(graph: RouteGraph, points: Array) -> tuple[Array, Array, Array, Array]:
    """Station positions, the graph's own nodes first, and each piece's two stations and lane."""
    begins, spans = points[graph.sources], points[graph.targets] - points[graph.sources]
    lengths = np.hypot(*spans.T)
    spacing = max(STATION_SPACING, lengths.sum() / MOST_EXTRA_STATIONS)
    counts = np.ceil(lengths / spacing).clip(1).astype(np.int64)
    lane = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(lane)) - (counts.cumsum() - counts)[lane]
    is_first, is_last = place == 0, place == counts[lane] - 1
    inner = (begins[lane] + spans[lane] * (place / counts[lane])[:, None])[~is_first]
    sources = np.where(is_first, graph.sources[lane], len(points) - 1 + (~is_first).cumsum())
    targets = np.where(is_last, graph.targets[lane], np.roll(sources, -1))
    return np.concatenate([points, inner]), sources, targets, lane
