"""A directed, weighted graph of places."""

import math
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from astar_planner.errors import MapError, NoPathError
from astar_planner.kernels.graph_space import GraphSpace, trace_edges
from astar_planner.limits import MAX_GRAPH_EDGES
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import coordinates
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import SearchEngine

MAX_COST = 1e100  # sums of these stay finite
NO_ESTIMATES = np.empty(0)


class Route(NamedTuple):
    nodes: list[Any]
    cost: float
    expanded: int


class RouteGraph:
    """Edges are `(from_id, to_id, cost)`. With `positions`, a cost left out or None is the length.

    `ids` lists the nodes. `sources`, `targets` and `points` are arrays in terms of that list;
    `points` is None without positions. A graph may be shared by threads.
    """

    def __init__(
        self,
        edges: Iterable[Sequence[Any]],
        positions: Mapping[Any, Sequence[float]] | None = None,
    ) -> None:
        listed = edges if isinstance(edges, Sized) else list(islice(edges, MAX_GRAPH_EDGES + 1))
        if len(listed) > MAX_GRAPH_EDGES:
            raise MapError(f"the graph is past the limit of {MAX_GRAPH_EDGES:,} edges")
        if not len(listed):
            raise MapError("the graph is empty: it needs at least one edge")
        try:
            points = [
                coordinates(f"the position of node {node!r}", point)[:2]
                for node, point in (positions or {}).items()
            ]
        except ValueError as error:
            raise MapError(str(error)) from None
        self._numbers: dict[Hashable, int] = {node: n for n, node in enumerate(positions or {})}
        table = np.array([self._numbered(edge, points) for edge in listed])
        self.ids = list(self._numbers)
        self.sources, self.targets = table[:, :2].T.astype(np.int64)
        self.costs = table[:, 2].copy()
        self.points = np.array(points) if points else None
        self._space = self._search_space()
        most_successors = int(np.diff(self._space.first_edge).max())
        self._engine = SearchEngine(len(self.ids), np.uint32, most_successors)
        self._lock = threading.Lock()

    @cached_property
    def is_one_way(self) -> Array:
        """For each edge, whether it has no twin in the opposite direction."""
        edges = self.sources * len(self.ids) + self.targets
        twins = self.targets * len(self.ids) + self.sources
        return ~np.isin(twins, edges)

    def search(
        self, start_id: Any, goal_id: Any, estimates: Mapping[Any, float] | None = None
    ) -> Route:
        """The cheapest route, provided that no estimate is too high. Missing ones count as 0."""
        start, goal = self._number(start_id), self._number(goal_id)
        given = NO_ESTIMATES if estimates is None else self._estimate_array(estimates)
        space = self._space._replace(given_estimates=given)
        trail = np.empty(len(self.ids), np.int64)
        with self._lock:
            if not self._engine.run(space, np.array([start], np.int64), goal, Deadline()):
                raise NoPathError(
                    f"no route leads from node {start_id!r} to node {goal_id!r}: edges are "
                    "one-way, so check their directions"
                )
            edges = trail[: trace_edges(space, self._engine.nodes, goal, trail)][::-1]
            expanded = self._engine.expanded
        nodes = [self.ids[number] for number in (start, *space.targets[edges].tolist())]
        return Route(nodes, float(space.costs[edges].sum()), expanded)

    def _search_space(self) -> GraphSpace:
        """Without positions, every estimate is 0, which gives Dijkstra's search."""
        positions = np.zeros((len(self.ids), 2)) if self.points is None else self.points
        lengths = np.hypot(*(positions[self.sources] - positions[self.targets]).T)
        # Scaling straight lines by the cheapest rate of any edge keeps them a lower bound.
        rates = self.costs[lengths > 0] / lengths[lengths > 0]
        order = np.argsort(self.sources, kind="stable")
        return GraphSpace(
            first_edge=np.append(0, np.bincount(self.sources, minlength=len(self.ids)).cumsum()),
            sources=self.sources[order].astype(np.int32),
            targets=self.targets[order].astype(np.int32),
            costs=self.costs[order],
            positions=positions,
            least_cost_per_metre=float(rates.min()) * (1 - 1e-12) if len(rates) else 0.0,
            given_estimates=NO_ESTIMATES,
        )

    def _numbered(self, edge: Any, points: list[tuple[float, ...]]) -> tuple[int, int, float]:
        numbers = self._numbers
        try:
            from_id, to_id, cost = edge if len(edge) == 3 else (*edge, None)
            source = numbers.setdefault(from_id, len(numbers))
            target = numbers.setdefault(to_id, len(numbers))
            cost = None if cost is None and points else float(cast(float, cost))
        except (TypeError, ValueError, OverflowError):
            raise MapError(f"edge {edge!r} must be (from_id, to_id, cost)") from None
        if points and len(numbers) > len(points):
            missing = from_id if source >= len(points) else to_id
            raise MapError(f"edge {edge!r} uses node {missing!r}, which has no position")
        if cost is None:
            cost = math.dist(points[source], points[target])
        if not 0 <= cost <= MAX_COST:
            raise MapError(f"edge {edge!r} must have a finite cost of 0 or more")
        return source, target, cost

    def _number(self, node: Any) -> int:
        try:
            return self._numbers[node]
        except (KeyError, TypeError):
            raise ValueError(f"the graph has no node {node!r}") from None

    def _estimate_array(self, estimates: Mapping[Any, float]) -> Array:
        array = np.zeros(len(self.ids))
        for node, estimate in estimates.items():
            array[self._number(node)] = estimate
        if not (array >= 0).all():
            raise ValueError("estimates must be numbers of 0 or more")
        return array.clip(max=MAX_COST)
