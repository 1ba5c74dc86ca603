"""A costmap as a search space. A move is coded as `steps << 3 | direction`."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import NO_MOVE, estimate, expand, skips_heuristic
from astar_planner.kernels.cells import (
    BASE_WEIGHT,
    COL_STEP,
    DIAGONAL,
    IMPASSABLE,
    OPEN_STEP,
    ROW_STEP,
    STRAIGHT,
    weight_at,
)
from astar_planner.kernels.compiler import defines, inline, kernel, widen
from astar_planner.kernels.grid.jumps import LONGEST_JUMP, jump_length
from astar_planner.kernels.grid.moves import allowed_moves, is_irregular, legal_moves, useful_moves
from astar_planner.kernels.prefetch import prefetch
from astar_planner.model.arrays import Array, Cells, Nodes, Weights

HEURISTICS = ("octile", "euclidean", "manhattan", "none")
OCTILE, EUCLIDEAN, MANHATTAN, ZERO = range(4)
FOUR_NEIGHBOURS, EIGHT_NEIGHBOURS, JUMPING = range(3)
LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class GridSpace(NamedTuple):
    weights: Weights
    offsets: Nodes  # what a step in each direction adds to a node
    stride: int
    rules: Array  # of one-way zones and lanes
    jumps: Array
    records: Array  # the search's own, only to be fetched early
    landmarks: Array  # [node, landmark]: cost between the two; there may be no landmarks
    successor_rule: int
    heuristic: int
    backwards: bool = False  # the search begins where the robot will end


@defines(expand, GridSpace)
def _expand(space: GridSpace, node: int, move: int, goal: int, successors: Array) -> int:
    weights, offsets = space.weights, space.offsets
    if space.successor_rule == JUMPING and move != NO_MOVE and not is_irregular(space.rules, node):
        moves = useful_moves(weights, offsets, node, move & 7)
    else:
        moves = legal_moves(weights, offsets, node, space.successor_rule != FOUR_NEIGHBOURS)
    moves &= allowed_moves(space.rules, offsets, node, space.backwards)
    count = 0
    while moves:
        direction = widen(LOWEST_BIT[np.uintp(moves)])
        moves &= moves - 1
        forward = offsets[np.uintp(direction)]
        steps = 1
        if space.successor_rule == JUMPING:
            if direction & 1:
                steps = _diagonal_jump(space, node, direction, goal)
            else:
                steps = _straight_jump(space, node, direction, goal)
            if steps < 0:
                continue
        end = node + steps * forward
        # Among graded costs moves are single steps, so the cell after is soon wanted too.
        for ahead in range(1 + (weight_at(weights, end) != BASE_WEIGHT)):
            _fetch_early(space, end + ahead * forward)
        total = _summed_weights(weights, node, forward, steps)
        successor = successors[count]
        successor["node"], successor["move"] = end, steps << 3 | direction
        successor["cost"] = total * (DIAGONAL if direction & 1 else STRAIGHT)
        count += 1
    return count


@inline
def _summed_weights(weights: Weights, node: int, forward: int, steps: int) -> int:
    """Of both cells of every step in a move. The cells that a jump crosses have one weight."""
    crossed = (steps - 1) * weight_at(weights, node + forward)
    return weight_at(weights, node) + 2 * crossed + weight_at(weights, node + steps * forward)


@inline
def _fetch_early(space: GridSpace, node: int) -> None:
    """On a large map most of a search is spent waiting for these."""
    costs = space.landmarks[np.uintp(node)]
    prefetch(costs, 0)
    prefetch(costs, 4 * len(costs) - 1)
    prefetch(space.records, space.records.itemsize * node)
    prefetch(space.jumps, 4 * node)
    prefetch(space.weights, 2 * (node + space.stride))
    prefetch(space.weights, 2 * (node - space.stride))


@inline
def _straight_jump(space: GridSpace, node: int, direction: int, goal: int) -> int:
    """Steps to the goal if the jump passes it, else to the jump's end; negative for a dead end."""
    steps = jump_length(space.weights, space.offsets, space.rules, space.jumps, node, direction)
    forward = space.offsets[np.uintp(direction)]
    to_goal = (goal - node) / forward
    if (to_goal == math.floor(to_goal)) & (to_goal > 0) & (to_goal <= abs(steps)):
        return int(to_goal)
    return steps


@inline
def _diagonal_jump(space: GridSpace, node: int, direction: int, goal: int) -> int:
    """Steps past the open cells from which both straight jumps are dead ends."""
    weights, offsets = space.weights, space.offsets
    forward = offsets[np.uintp(direction)]
    left, right = (direction + 1) & 7, direction - 1
    natural = 1 << left | 1 << direction | 1 << right
    most = _steps_until_in_line(node, direction, goal, space.stride)
    for steps in range(1, most):
        node += forward
        if weight_at(weights, node) != BASE_WEIGHT or is_irregular(space.rules, node):
            return steps
        for side in (left, right):
            is_free = weight_at(weights, node + offsets[side]) != IMPASSABLE
            if (
                not is_free
                or jump_length(weights, offsets, space.rules, space.jumps, node, side) > 0
            ):
                return steps
        if useful_moves(weights, offsets, node, direction) != natural:
            return steps
    return most


@inline
def _steps_until_in_line(node: int, direction: int, goal: int, stride: int) -> int:
    """Diagonal steps to the goal's row or column, and at most LONGEST_JUMP."""
    row, col = row_and_col(node, stride)
    goal_row, goal_col = row_and_col(goal, stride)
    rows = (goal_row - row) * ROW_STEP[direction]
    cols = (goal_col - col) * COL_STEP[direction]
    return min(rows if rows > 0 else LONGEST_JUMP, cols if cols > 0 else LONGEST_JUMP, LONGEST_JUMP)


@inline
def row_and_col(node: int, stride: int) -> tuple[int, int]:
    row = widen(np.uint32(node) // np.uint32(stride))
    return row, node - row * stride


@defines(estimate, GridSpace)
def _estimate(space: GridSpace, node: int, goal: int) -> float:
    if space.heuristic == ZERO:
        return 0.0
    row, col = row_and_col(node, space.stride)
    goal_row, goal_col = row_and_col(goal, space.stride)
    rows, cols = abs(row - goal_row), abs(col - goal_col)
    if space.heuristic == EUCLIDEAN:
        return OPEN_STEP * math.sqrt(rows * rows + cols * cols)
    bound = OPEN_STEP * (rows + cols)
    if space.heuristic == OCTILE:
        bound -= 2 * BASE_WEIGHT * (2 * STRAIGHT - DIAGONAL) * min(rows, cols)
    # The triangle inequality: no way is cheaper than the difference of two costs to a landmark.
    here = space.landmarks[np.uintp(node)]
    there = space.landmarks[np.uintp(goal)]
    best = np.int32(0)
    for landmark in range(len(here)):
        best = max(best, np.int32(abs(np.int32(here[landmark] - there[landmark]))))
    return float(max(bound, widen(best)))


@defines(skips_heuristic, GridSpace)
def _skips_heuristic(space: GridSpace) -> bool:
    return space.successor_rule == JUMPING


@kernel
def trace_back(
    weights: Weights, offsets: Nodes, nodes: Array, node: int, cells: Cells, flip: bool
) -> tuple[int, float]:
    """Write the cells from `node` back to the start, as far as they fit; from the end if `flip`.

    Returns how many there are, and their cost in cell lengths.
    """
    row, col = row_and_col(node, offsets[2])
    row, col = row - 1, col - 1  # without the border
    count = 1
    index = len(cells) - 1 if flip else 0
    onward = -1 if flip else 1
    cells[index, 0], cells[index, 1] = row, col
    straight = diagonal = 0
    while nodes[node]["move"] != NO_MOVE:
        move = widen(nodes[node]["move"])
        steps, direction = move >> 3, move & 7
        node -= steps * offsets[direction]
        total = _summed_weights(weights, node, offsets[direction], steps)
        if direction & 1:
            diagonal += total
        else:
            straight += total
        row_step, col_step = ROW_STEP[direction], COL_STEP[direction]
        count += steps
        for _ in range(steps if count <= len(cells) else 0):
            index += onward
            row, col = row - row_step, col - col_step
            cells[np.uintp(index), 0], cells[np.uintp(index), 1] = row, col
    return count, (straight + math.sqrt(2) * diagonal) / (2 * BASE_WEIGHT)
