"""The cost of every cell from some sources: Dijkstra's search on Dial's buckets.

A bucket spans the cost of the cheapest step, so no cell in it can improve another, and they may be
taken in any order. With no heap, estimate or parents, that is four times as fast as the A* loop.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import (
    COL_STEP,
    DIAGONAL,
    IMPASSABLE,
    OPEN_STEP,
    ROW_STEP,
    STRAIGHT,
)
from astar_planner.kernels.compiler import inline, kernel, widen
from astar_planner.kernels.moves import legal_moves, weight_at
from astar_planner.kernels.prefetch import prefetch
from astar_planner.model.arrays import Array, Nodes, Weights

LOOKAHEAD = 6  # entries


class Bridges(NamedTuple):
    """Edges between any two cells, on top of the steps between neighbours."""

    count_at: Array  # how many leave each node, up to 255; empty if there are none at all
    sources: Nodes  # sorted
    targets: Nodes
    costs: Array  # whole numbers of 1 or more


class FloodSpace(NamedTuple):
    weights: Weights
    offsets: Nodes
    diagonals: bool
    wrong_ways: Array  # for each node, a bit for each direction that is forbidden; may be empty
    bridges: Bridges
    most_successors: int


class Front(NamedTuple):
    """A ring of buckets. A node that belongs beyond it waits in its last one."""

    buckets: Array  # [a power of two, capacity]
    counts: Array
    progress: Array  # the fields below


BUCKET, TAKEN, HELD, LOWEST_NODE, HIGHEST_NODE = range(5)


@kernel
def spread(space: FloodSpace, costs: Array, front: Front, budget: int) -> bool:
    """Go on for at most `budget` entries. Returns False if it stopped for lack of room."""
    weights, stride, progress = space.weights, space.offsets[2], front.progress
    bucket, taken, held = progress[BUCKET], progress[TAKEN], progress[HELD]
    lowest, highest = progress[LOWEST_NODE], progress[HIGHEST_NODE]
    most_held = front.buckets.shape[1] - LOOKAHEAD - space.most_successors
    while held and budget and held < most_held:
        slot = np.uintp(bucket & (len(front.counts) - 1))
        if taken == front.counts[slot]:
            front.counts[slot], bucket, taken, held = 0, bucket + 1, 0, held - taken
            continue
        node = widen(front.buckets[slot, np.uintp(taken)])
        soon = widen(front.buckets[slot, np.uintp(taken + LOOKAHEAD)])
        for near in (soon - stride, soon, soon + stride):
            prefetch(costs, costs.itemsize * near)
            prefetch(weights, 2 * near)
        taken, budget, cost = taken + 1, budget - 1, widen(costs[np.uintp(node)])
        if cost < bucket * OPEN_STEP:
            continue  # it got cheaper, and was taken from an earlier bucket
        if cost >= (bucket + 1) * OPEN_STEP:
            held += _file(front, bucket, node, cost)
            continue
        lowest, highest = min(lowest, node), max(highest, node)
        moves, here = _moves(space, node), weight_at(weights, node)
        for direction in range(8):
            other = node + ROW_STEP[direction] * stride + COL_STEP[direction]
            new = cost + _step_cost(here, weight_at(weights, other), direction)
            old = widen(costs[np.uintp(other)])
            if (new < old) & (moves >> direction & 1):
                costs[np.uintp(other)] = new
                if old >= (_bucket_of(new) + 1) * OPEN_STEP:  # else it is in that bucket already
                    held += _file(front, bucket, other, new)
        if len(space.bridges.count_at) and space.bridges.count_at[np.uintp(node)]:
            bridges = space.bridges
            bridge = _first_at_least(bridges.sources, node)
            while bridge < len(bridges.sources) and bridges.sources[bridge] == node:
                other, new = bridges.targets[bridge], cost + bridges.costs[bridge]
                if new < costs[other]:
                    costs[other] = new
                    lowest, highest = min(lowest, other), max(highest, other)
                    held += _file(front, bucket, other, new)
                bridge += 1
    progress[BUCKET], progress[TAKEN], progress[HELD] = bucket, taken, held
    progress[LOWEST_NODE], progress[HIGHEST_NODE] = lowest, highest
    return held < most_held


@kernel
def descend(space: FloodSpace, costs: Array, node: int) -> int:
    """Retrace the steps that led to a node, to a source or to the end of a bridge."""
    is_traced = True
    while is_traced:
        is_traced, here = False, weight_at(space.weights, node)
        for direction in range(8):
            parent = node - space.offsets[direction]
            weight = weight_at(space.weights, parent)
            fits = costs[parent] == costs[node] - _step_cost(weight, here, direction)
            if fits and weight != IMPASSABLE and _moves(space, parent) >> direction & 1:
                node, is_traced = parent, True
                break
    return node


@inline
def _moves(space: FloodSpace, node: int) -> int:
    moves = legal_moves(space.weights, space.offsets, node, space.diagonals)
    return moves & ~widen(space.wrong_ways[np.uintp(node)]) if len(space.wrong_ways) else moves


@inline
def _step_cost(weight: int, other_weight: int, direction: int) -> int:
    return (weight + other_weight) * (DIAGONAL if direction & 1 else STRAIGHT)


@inline
def _bucket_of(cost: int) -> int:
    return widen(np.uint64(cost) // np.uint64(OPEN_STEP))


@inline
def _file(front: Front, current: int, node: int, cost: int) -> int:
    last = len(front.counts) - 1
    slot = np.uintp(min(_bucket_of(cost), current + last) & last)
    front.buckets[slot, front.counts[slot]] = node
    front.counts[slot] += 1
    return 1


@inline
def _first_at_least(nodes: Nodes, node: int) -> int:
    low, high = 0, len(nodes)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if nodes[middle] < node else (low, middle)
    return low
