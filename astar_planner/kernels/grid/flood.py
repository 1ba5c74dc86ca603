"""The cost of every cell from some sources: Dijkstra's search on Dial's buckets.

A bucket spans less than the cheapest step, so no cell in it can improve another, and they may be
taken in any order. With no heap, estimate or parents, that is four times as fast as the A* loop.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import BASE_WEIGHT, COL_STEP, IMPASSABLE, ROW_STEP, weight_at
from astar_planner.kernels.compiler import inline, kernel, widen
from astar_planner.kernels.grid.moves import allowed_moves, is_irregular, is_level, legal_moves
from astar_planner.kernels.prefetch import prefetch
from astar_planner.model.arrays import Array, Nodes, Weights

LOOKAHEAD = 6  # entries; enough to hide a cache miss, and not to be evicted again
LONGEST_RUN = 32  # cells; longer runs save filing, but more of them are redone
ANY_WAY = 1  # an arrival after which every step is tried, as after any diagonal one


class Bridges(NamedTuple):
    """Edges on top of the steps between cells. They may use more nodes, numbered after those."""

    leave_from: Array  # for each node, whether any does; empty if there are none at all
    sources: Nodes  # sorted
    targets: Nodes
    costs: Array  # whole numbers of 1 or more


class FloodSpace(NamedTuple):
    weights: Weights
    offsets: Nodes
    diagonals: bool
    step_lengths: tuple[int, int]  # straight and diagonal
    bucket_bits: int  # a cost, less so many bits, is its bucket
    rules: Array  # of one-way zones and lanes
    bridges: Bridges
    most_successors: int


class Front(NamedTuple):
    """A ring of buckets. A node that belongs beyond it waits in its last one."""

    buckets: Array  # [a power of two, capacity]: node << 3 | the direction that it was reached in
    counts: Array
    progress: Array  # the fields below


BUCKET, TAKEN, HELD, LOWEST_NODE, HIGHEST_NODE, EXPANDED = range(6)


@kernel
def spread(space: FloodSpace, costs: Array, front: Front, budget: int) -> bool:
    """Go on for at most `budget` entries. Returns False if it stopped for lack of room."""
    weights = space.weights
    stride = space.offsets[2]
    bridges = space.bridges
    bits = space.bucket_bits
    progress = front.progress
    bucket = progress[BUCKET]
    taken = progress[TAKEN]
    held = progress[HELD]
    lowest = progress[LOWEST_NODE]
    highest = progress[HIGHEST_NODE]
    expanded = 0
    most_held = front.buckets.shape[1] - LOOKAHEAD - space.most_successors
    while held and budget and held < most_held:
        slot = np.uintp(bucket & (len(front.counts) - 1))
        if taken == front.counts[slot]:
            front.counts[slot] = 0
            bucket += 1
            held -= taken
            taken = 0
            continue
        entry = widen(front.buckets[slot, np.uintp(taken)])
        node, arrival = entry >> 3, entry & 7
        soon = widen(front.buckets[slot, np.uintp(taken + LOOKAHEAD)]) >> 3
        for near in (soon - stride, soon, soon + stride):
            prefetch(costs, costs.itemsize * near)
            prefetch(weights, 2 * near)
        taken += 1
        budget -= 1
        cost = widen(costs[np.uintp(node)])
        if cost >> bits != bucket:  # if it is lower, the node has had its turn
            if cost >> bits > bucket:
                held += _file(front, bucket, entry, cost >> bits)
            continue
        expanded += 1
        if node < len(weights):
            lowest, highest = min(lowest, node), max(highest, node)
            here = weight_at(weights, node)
            if not arrival & 1 and _is_plain(space, node, here):
                end = _run_ahead(space, costs, node, arrival)
                lowest, highest = min(lowest, abs(end)), max(highest, abs(end))
                if end > 0:
                    held += _file(front, bucket, end << 3 | arrival, costs[np.uintp(end)] >> bits)
            else:
                moves = _moves(space, node)
                for step in range(8):
                    other = node + ROW_STEP[step] * stride + COL_STEP[step]
                    new = cost + (here + weight_at(weights, other)) * space.step_lengths[step & 1]
                    if (new < costs[np.uintp(other)]) & (moves >> step & 1):
                        costs[np.uintp(other)] = new
                        held += _file(front, bucket, other << 3 | step, new >> bits)
        if _has_bridges(space, node):
            bridge = _first_at_least(bridges.sources, node)
            while bridge < len(bridges.sources) and bridges.sources[bridge] == node:
                other = bridges.targets[bridge]
                new = cost + bridges.costs[bridge]
                if new < costs[other]:
                    costs[other] = new
                    if other < len(weights):
                        lowest, highest = min(lowest, other), max(highest, other)
                    held += _file(front, bucket, other << 3 | ANY_WAY, new >> bits)
                bridge += 1
    progress[BUCKET] = bucket
    progress[TAKEN] = taken
    progress[HELD] = held
    progress[LOWEST_NODE] = lowest
    progress[HIGHEST_NODE] = highest
    progress[EXPANDED] = expanded
    return held < most_held


@kernel
def descend(space: FloodSpace, costs: Array, node: int) -> int:
    """Retrace the steps that led to a node, to a source or to the end of a bridge."""
    is_traced = True
    while is_traced:
        is_traced = False
        here = weight_at(space.weights, node)
        for direction in range(8):
            parent = node - space.offsets[direction]
            weight = weight_at(space.weights, parent)
            step = (weight + here) * space.step_lengths[direction & 1]
            fits = costs[parent] == costs[node] - step
            if fits and weight != IMPASSABLE and _moves(space, parent) >> direction & 1:
                node = parent
                is_traced = True
                break
    return node


@inline
def _moves(space: FloodSpace, node: int) -> int:
    moves = legal_moves(space.weights, space.offsets, node, space.diagonals)
    return moves & allowed_moves(space.rules, space.offsets, node, False)


@inline
def _run_ahead(space: FloodSpace, costs: Array, node: int, direction: int) -> int:
    """From a plain cell only the next step can pay, so some are taken at once, out of turn.

    Returns the cell to go on from, or minus the last one if they ran into lower costs.
    """
    weights = space.weights
    forward = space.offsets[direction]
    side = space.offsets[direction ^ 2]
    weight = weight_at(weights, node)
    cost = widen(costs[np.uintp(node)])
    for _ in range(LONGEST_RUN if weight == BASE_WEIGHT else 1):
        node += forward
        cost += 2 * weight * space.step_lengths[0]
        if cost >= costs[np.uintp(node)]:
            return -node
        costs[np.uintp(node)] = cost
        if not is_level(weights, node + forward, side, weight) or is_irregular(space.rules, node):
            break
        if _has_bridges(space, node):
            break
    return node


@inline
def _has_bridges(space: FloodSpace, node: int) -> bool:
    leave_from = space.bridges.leave_from
    return len(leave_from) > 0 and leave_from[np.uintp(node)] > 0


@inline
def _is_plain(space: FloodSpace, node: int, weight: int) -> bool:
    """Whether the cell's eight neighbours have its weight and its rules."""
    differences = 0
    for step in range(8):
        other = node + ROW_STEP[step] * space.offsets[2] + COL_STEP[step]
        differences |= weight_at(space.weights, other) ^ weight
    return differences == 0 and space.diagonals and not is_irregular(space.rules, node)


@inline
def _file(front: Front, current: int, entry: int, bucket: int) -> int:
    last = len(front.counts) - 1
    slot = np.uintp(min(bucket, current + last) & last)
    front.buckets[slot, front.counts[slot]] = entry
    front.counts[slot] += 1
    return 1


@inline
def _first_at_least(nodes: Nodes, node: int) -> int:
    low, high = 0, len(nodes)
    while low < high:
        middle = (low + high) >> 1
        if nodes[middle] < node:
            low = middle + 1
        else:
            high = middle
    return low
