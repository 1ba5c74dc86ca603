"""Straight jumps across cells of one weight that offer nothing but the next step.

`jumps[node, direction // 2]` remembers how many steps lead to the next cell worth a visit. It is
negative if they end at a wall with nowhere to turn, and 0 until a search first asks. The
answers depend on the map alone, so earlier searches never change which path is found.
"""

import numpy as np

from astar_planner.kernels.cells import IMPASSABLE
from astar_planner.kernels.compiler import inline, kernel, subroutine, widen
from astar_planner.kernels.grid.moves import after_straight, is_irregular, is_level, weight_at
from astar_planner.model.arrays import (
    Array,
    Nodes,
    Weights,
)

LONGEST_JUMP = 127
LONGEST_WALK = LONGEST_JUMP + 32  # keeps a short search in a vast hall short


@inline
def jump_length(
    weights: Weights, offsets: Nodes, rules: Array, jumps: Array, node: int, direction: int
) -> int:
    length = widen(jumps[np.uintp(node), np.uintp(direction >> 1)])
    return length if length else _measure(weights, offsets, rules, jumps, node, direction)


@subroutine
def _measure(
    weights: Weights, offsets: Nodes, rules: Array, jumps: Array, node: int, direction: int
) -> int:
    """Walk to the jump's end, or into one that is known, and note the answer all along the way."""
    forward, column = offsets[direction], np.uintp(direction >> 1)
    last = node + forward
    level = weight_at(weights, last)
    side = offsets[(direction + 2) & 7]
    length, dead_end, saw_the_end = 0, False, True
    behind, here = is_level(weights, node, side, level), is_level(weights, last, side, level)
    for walked in range(LONGEST_WALK + 1):
        if weight_at(weights, last) != level or is_irregular(rules, last):
            break
        ahead = is_level(weights, last + forward, side, level)
        if not behind & here & ahead:  # amid cells of one weight there is only the next step
            moves = after_straight(weights, offsets, last, direction)
            if moves != 1 << direction:
                dead_end = moves == 0
                break
        behind, here = here, ahead
        known = widen(jumps[np.uintp(last), column])
        if known and weight_at(weights, last + forward) == level:
            length, dead_end = abs(known), known < 0
            break
        saw_the_end = walked < LONGEST_WALK
        last += forward * saw_the_end
    while last != node:
        last -= forward
        dead_end &= length < LONGEST_JUMP
        length = min(length + 1, LONGEST_JUMP)
        is_own_jump = length > 1 or weight_at(weights, last + forward) == level
        if is_own_jump and (saw_the_end or length == LONGEST_JUMP):
            jumps[np.uintp(last), column] = -length if dead_end else length
    return -length if dead_end else length


@kernel
def measure_all(weights: Weights, offsets: Nodes, rules: Array, jumps: Array) -> None:
    """Going against each direction makes every walk a single step."""
    for direction in range(0, 8, 2):
        for index in range(len(weights)):
            node = len(weights) - 1 - index if direction < 4 else index
            if weights[node] != IMPASSABLE and weights[node + offsets[direction]] != IMPASSABLE:
                _measure(weights, offsets, rules, jumps, node, direction)
