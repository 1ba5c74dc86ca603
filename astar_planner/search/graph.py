"""A* on a directed graph whose nodes are numbered from 0."""

import numpy as np

from astar_planner.kernels.graph_space import GraphSpace, trace_edges
from astar_planner.model.arrays import Array
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import SearchEngine

NO_ESTIMATES = np.empty(0)


class GraphSearch:
    def __init__(self, sources: Array, targets: Array, costs: Array, positions: Array) -> None:
        """`positions` has a row for every node. All zeros give Dijkstra's search."""
        self._order = np.argsort(sources, kind="stable")
        degrees = np.bincount(sources, minlength=len(positions))
        lengths = np.hypot(*(positions[sources] - positions[targets]).T)
        # Scaling straight lines by the cheapest rate of any edge keeps them a lower bound.
        rates = costs[lengths > 0] / lengths[lengths > 0]
        self._space = GraphSpace(
            np.concatenate([[0], degrees.cumsum()]),
            sources[self._order].astype(np.int32),
            targets[self._order].astype(np.int32),
            costs[self._order],
            np.ascontiguousarray(positions, float),
            float(rates.min()) * (1 - 1e-12) if len(rates) else 0.0,
            NO_ESTIMATES,
        )
        self._engine = SearchEngine(len(positions), np.uint32, max(int(degrees.max()), 1))
        self._trail = np.empty(len(positions), np.int64)

    @property
    def expanded(self) -> int:
        return self._engine.expanded

    def edges_between(
        self, start: int, goal: int, deadline: Deadline, estimates: Array = NO_ESTIMATES
    ) -> Array | None:
        """The edges of the cheapest route, as indices into the arrays that built the graph."""
        space = self._space._replace(given_estimates=estimates)
        if not self._engine.run(space, np.array([start], np.int64), goal, deadline):
            return None
        count = trace_edges(space, self._engine.nodes, goal, self._trail)
        return self._order[self._trail[:count][::-1]]
