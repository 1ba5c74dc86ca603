"""A costmap as a search space. A move is coded as `steps << 3 | direction`."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import NO_MOVE, estimate, expand
from astar_planner.kernels.cells import (
    BASE_WEIGHT,
    COL_STEP,
    DIAGONAL,
    OPEN_STEP,
    ROW_STEP,
    STRAIGHT,
)
from astar_planner.kernels.compiler import Array, defines, inline, kernel, widen
from astar_planner.kernels.jumps import jump_length
from astar_planner.kernels.moves import legal_moves, useful_moves, weight_at

HEURISTICS = ("octile", "euclidean", "manhattan", "none")
OCTILE, EUCLIDEAN, MANHATTAN, ZERO = range(4)
FOUR_NEIGHBOURS, EIGHT_NEIGHBOURS, PRUNED, JUMPING = range(4)
LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class GridSpace(NamedTuple):
    weights: Array
    offsets: Array  # what a step in each direction adds to a node
    stride: int
    jumps: Array
    landmarks: Array  # [node, landmark]: cost between the two; may have no columns
    successor_rule: int
    heuristic: int


@defines(expand, GridSpace)
def _expand(space: GridSpace, node: int, move: int, goal: int, successors: Array) -> int:
    weights, offsets = space.weights, space.offsets
    if space.successor_rule >= PRUNED and move != NO_MOVE:
        moves = useful_moves(weights, offsets, node, move & 7)
    else:
        moves = legal_moves(weights, offsets, node, space.successor_rule != FOUR_NEIGHBOURS)
    count = 0
    while moves:
        direction = widen(LOWEST_BIT[np.uintp(moves)])
        moves &= moves - 1
        forward = offsets[np.uintp(direction)]
        steps = 1
        if space.successor_rule == JUMPING and not direction & 1:
            steps = _straight_jump(space, node, direction, goal)
            if steps < 0:
                continue
        end = node + steps * forward
        crossed = (steps - 1) * weight_at(weights, node + forward)
        total = weight_at(weights, node) + 2 * crossed + weight_at(weights, end)
        successor = successors[count]
        successor["node"], successor["move"] = end, steps << 3 | direction
        successor["cost"] = total * (DIAGONAL if direction & 1 else STRAIGHT)
        count += 1
    return count


@inline
def _straight_jump(space: GridSpace, node: int, direction: int, goal: int) -> int:
    """Steps to the goal if the jump passes it, else to the jump's end; negative for a dead end."""
    steps = jump_length(space.weights, space.offsets, space.jumps, node, direction)
    forward = space.offsets[np.uintp(direction)]
    to_goal = (goal - node) / forward
    if (to_goal == math.floor(to_goal)) & (to_goal > 0) & (to_goal <= abs(steps)):
        return int(to_goal)
    return steps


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
    here, there = space.landmarks[np.uintp(node)], space.landmarks[np.uintp(goal)]
    best = np.int32(0)
    for landmark in range(len(here)):
        best = max(best, np.int32(abs(np.int32(here[landmark] - there[landmark]))))
    return float(max(bound, widen(best)))


@kernel
def count_cells(space: GridSpace, nodes: Array, node: int) -> int:
    """How many cells lie on the way that the search found to `node`."""
    count = 1
    while nodes[node]["move"] != NO_MOVE:
        move = widen(nodes[node]["move"])
        count += move >> 3
        node -= (move >> 3) * space.offsets[move & 7]
    return count


@kernel
def trace_back(space: GridSpace, nodes: Array, node: int, cells: Array, backwards: bool) -> float:
    """Fill `cells` with the way to `node`, or from it if `backwards`. Returns cost in cells."""
    row, col = row_and_col(node, space.stride)
    row, col = row - 1, col - 1
    index, index_step = (0, 1) if backwards else (len(cells) - 1, -1)
    cells[index, 0], cells[index, 1] = row, col
    straight = diagonal = 0
    while nodes[node]["move"] != NO_MOVE:
        move = widen(nodes[node]["move"])
        direction = move & 7
        forward, total = space.offsets[direction], 0
        for _ in range(move >> 3):
            total += weight_at(space.weights, node) + weight_at(space.weights, node - forward)
            node, index = node - forward, index + index_step
            row, col = row - ROW_STEP[direction], col - COL_STEP[direction]
            cells[index, 0], cells[index, 1] = row, col
        diagonal += total * (direction & 1)
        straight += total * (1 - (direction & 1))
    return (straight + math.sqrt(2) * diagonal) / (2 * BASE_WEIGHT)
