"""Square blocks of cells as a search space, which gives the search over poses its estimate.

It moves the widest disc in the body. Two blocks are joined if that disc can cross their shared
side. The search runs from the goal, and only as far as estimates are asked for (Reverse
Resumable A*).
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import (
    NO_MOVE,
    PAUSED,
    Workspace,
    estimate,
    expand,
    is_goal,
    search,
)
from astar_planner.kernels.cells import COL_STEP, ROW_STEP
from astar_planner.kernels.compiler import defines, inline, kernel, subroutine, widen
from astar_planner.kernels.polyline import Point
from astar_planner.kernels.poses.motion_checks import MotionChecker, cost_rate
from astar_planner.model.arrays import Array, Nodes

UNMEASURED = 0.0
TIGHT_GATE_COST = 30.0  # times, where the disc may not fit; with less, such gaps lure the search
SLICE = 16  # expansions; more would overshoot what an estimate needs
MOST_SLICES = 2000  # for one estimate, so that the deadline is looked at
GATE = np.dtype([("rate", "f4"), ("wrong_ways", "u4")], align=True)
ROOT_HALF = math.sqrt(0.5)


class BlockSpace(NamedTuple):
    """Blocks are numbered row by row, with a border of one block."""

    checker: MotionChecker
    side: int
    stride: int
    gates: Array  # [block, axis]: the least cost and the fewest rules on its side towards +x or +y
    least_field: float  # the distance field's value below which the disc cannot be in a cell
    sure_field: float  # and from which it fits at the centre
    runs_backwards: bool


class Guide(NamedTuple):
    """A search over blocks that is under way."""

    space: BlockSpace
    work: Workspace
    search_id: int
    towards: int
    no_starts: Nodes


@inline
def block_at(space: BlockSpace, point: Point) -> tuple[int, float, float]:
    """The block, and the point's offset from its centre."""
    rows, cols = space.checker.weights.shape
    x, y = min(max(point[0], 0.0), cols - 2.5), min(max(point[1], 0.0), rows - 2.5)
    col, row = int(x / space.side), int(y / space.side)
    block = (row + 1) * space.stride + col + 1
    return block, x - (col + 0.5) * space.side, y - (row + 0.5) * space.side


@defines(expand, BlockSpace)
def _expand(space: BlockSpace, node: int, move: int, goal: int, successors: Array) -> int:
    count = 0
    for direction in range(8):
        if move != NO_MOVE and abs(((direction - move + 1) & 7) - 4) <= move & 1:
            continue  # the previous block is at least as near to those
        across, up = COL_STEP[direction], ROW_STEP[direction] * space.stride
        heading = 1 << (direction ^ 4 * space.runs_backwards)
        if direction & 1:
            one_way = _gate(space, node, across, heading) + _gate(space, node + across, up, heading)
            other_way = _gate(space, node, up, heading) + _gate(space, node + up, across, heading)
            rate = min(one_way, other_way) * ROOT_HALF
        else:
            rate = _gate(space, node, across + up, heading)
        successor = successors[count]
        successor["node"], successor["move"] = node + across + up, direction + 1
        successor["cost"] = rate * space.side
        count += rate < np.inf
    return count


@inline
def _gate(space: BlockSpace, block: int, step: int, heading: int) -> float:
    """The `cost_rate` of a step to the next block."""
    block += min(step, 0)
    gate = space.gates[np.uintp(block), np.uintp(abs(step) > 1)]
    if gate["rate"] == UNMEASURED:
        gate["rate"], gate["wrong_ways"] = _measure_gate(space, block, abs(step) > 1)
    return np.inf if widen(gate["wrong_ways"]) & heading else float(gate["rate"])


@subroutine
def _measure_gate(space: BlockSpace, block: int, is_upward: bool) -> tuple[float, int]:
    checker = space.checker
    side = space.side
    rows, cols = checker.weights.shape
    top = (block // space.stride - 1) * side + 1
    left = (block % space.stride - 1) * side + 1
    up = widen(is_upward)
    across = 1 - up
    rules = checker.base.wrong_ways
    least = np.inf
    wrong_ways = 255 if len(rules) else 0
    for along in range(side):
        row = top + (side - 1 if up else along)
        col = left + (along if up else side - 1)
        if row >= 1 and col >= 1 and row + up < rows - 1 and col + across < cols - 1:
            here = checker.body.distances[row, col]
            there = checker.body.distances[row + up, col + across]
            field = math.sqrt(min(here, there)) / 2
            if field >= space.least_field:
                weight = widen(checker.weights[row, col])
                rate = cost_rate(checker, weight, math.sqrt(here) / 2 - space.sure_field)
                least = min(least, rate * (1 if field >= space.sure_field else TIGHT_GATE_COST))
                if wrong_ways:
                    node = row * cols + col
                    wrong_ways &= widen(rules[node] | rules[node + up * cols + across])
    return least, wrong_ways


@defines(estimate, BlockSpace)
def _estimate(space: BlockSpace, node: int, goal: int) -> float:
    stride = np.uint32(space.stride)
    row, goal_row = widen(np.uint32(node) // stride), widen(np.uint32(goal) // stride)
    rows, cols = abs(row - goal_row), abs(node - goal - (row - goal_row) * space.stride)
    return space.side * (max(rows, cols) + (2 * ROOT_HALF - 1) * min(rows, cols))


@defines(is_goal, BlockSpace)
def _is_goal(space: BlockSpace, node: int, goal: int) -> bool:
    return False


@inline
def _frontier(guide: Guide) -> float:
    """Every block whose F is lower has been closed."""
    open_list = guide.work.open_list
    counters = open_list.counters[0]
    return counters["bucket"] / open_list.buckets_per_cost if counters["size"] else np.inf


@inline
def cost_to_go(guide: Guide, point: Point) -> tuple[float, bool]:
    """From a point to where the guide began; and whether that is more than a lower bound."""
    block, dx, dy = block_at(guide.space, point)
    record = guide.work.nodes[block]
    rest = estimate(guide.space, block, guide.towards)
    for _ in range(MOST_SLICES):
        frontier = _frontier(guide)
        if record["search_id"] == guide.search_id and record["g"] + rest < frontier:
            if record["move"] == NO_MOVE:
                return 0.0, True
            direction = widen(record["move"]) - 1
            onward = dx * COL_STEP[direction] + dy * ROW_STEP[direction]
            return record["g"] + onward * (ROOT_HALF if direction & 1 else 1.0), True
        if frontier == np.inf:
            return np.inf, True
        if not _go_on(guide):
            break
    return max(_frontier(guide) - rest, 0.0), False


@subroutine
def _go_on(guide: Guide) -> bool:
    space, work, search_id, towards, no_starts = guide
    status, _ = search(space, work, search_id, no_starts, towards, SLICE)
    return status == PAUSED or work.open_list.counters[0]["size"] == 0


@kernel
def guided_cost(guide: Guide, point: Point) -> tuple[float, bool]:
    return cost_to_go(guide, point)
