"""A directed graph as a search space. A move is an edge's index plus one."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import NO_MOVE, estimate, expand
from astar_planner.kernels.compiler import defines, kernel, widen
from astar_planner.model.arrays import Array


class GraphSpace(NamedTuple):
    first_edge: Array  # the edges out of node n are first_edge[n] up to first_edge[n + 1]
    sources: Array
    targets: Array
    costs: Array  # inf closes an edge
    positions: Array
    least_cost_per_metre: float
    given_estimates: Array  # the caller's own, or empty


@defines(expand, GraphSpace)
def _expand(space: GraphSpace, node: int, move: int, goal: int, successors: Array) -> int:
    count = 0
    for edge in range(space.first_edge[node], space.first_edge[node + 1]):
        successor = successors[count]
        successor["node"], successor["move"] = space.targets[edge], edge + 1
        successor["cost"] = space.costs[edge]
        count += space.costs[edge] < np.inf
    return count


@defines(estimate, GraphSpace)
def _estimate(space: GraphSpace, node: int, goal: int) -> float:
    if len(space.given_estimates):
        return space.given_estimates[node]
    dx = space.positions[node, 0] - space.positions[goal, 0]
    dy = space.positions[node, 1] - space.positions[goal, 1]
    return space.least_cost_per_metre * math.sqrt(dx * dx + dy * dy)


@kernel
def trace_edges(space: GraphSpace, nodes: Array, node: int, edges: Array) -> int:
    """Write the edges that lead to `node` into `edges`, last first. Returns how many."""
    count = 0
    while nodes[node]["move"] != NO_MOVE:
        move = widen(nodes[node]["move"])
        edges[count] = move - 1
        node = space.sources[move - 1]
        count += 1
    return count
