"""Straight jumps across cells of one weight that offer nothing but the next step.

`jumps[node, direction // 2]` remembers how many steps lead to the next cell worth a visit. It is
negative if they end at a wall with nowhere to turn, and 0 until a search first asks. The
answers depend on the map alone, so earlier searches never change which path is found.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import IMPASSABLE, weight_at
from astar_planner.kernels.compiler import inline, kernel, subroutine, widen
from astar_planner.kernels.grid.moves import after_straight, is_irregular, is_level
from astar_planner.model.arrays import Array, Nodes, Weights
from astar_planner.model.window import Window

LONGEST_JUMP = 127  # what fits in a byte
LONGEST_WALK = LONGEST_JUMP + 32  # keeps a short search in a vast hall short


class Span(NamedTuple):
    """A `range`, which a kernel cannot be given."""

    start: int
    stop: int
    step: int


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
    forward = offsets[direction]
    column = np.uintp(direction >> 1)
    last = node + forward
    level = weight_at(weights, last)
    side = offsets[(direction + 2) & 7]
    length = 0
    dead_end = False
    saw_the_end = True
    behind = is_level(weights, node, side, level)
    here = is_level(weights, last, side, level)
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
            length = abs(known)
            dead_end = known < 0
            break
        saw_the_end = walked < LONGEST_WALK
        if saw_the_end:
            last += forward
    while last != node:
        last -= forward
        dead_end &= length < LONGEST_JUMP
        length = min(length + 1, LONGEST_JUMP)
        is_own_jump = length > 1 or weight_at(weights, last + forward) == level
        if is_own_jump and (saw_the_end or length == LONGEST_JUMP):
            jumps[np.uintp(last), column] = -length if dead_end else length
    return -length if dead_end else length


@kernel
def measure_each(
    weights: Weights, offsets: Nodes, rules: Array, jumps: Array, direction: int, nodes: Span
) -> None:
    """If the `nodes` run against the direction, every walk is a single step."""
    for node in range(nodes.start, nodes.stop, nodes.step):
        if weights[node] != IMPASSABLE and weights[node + offsets[direction]] != IMPASSABLE:
            _measure(weights, offsets, rules, jumps, node, direction)


@kernel
def forget_jumps(jumps: Array, window: Window) -> None:
    """Those that run through or beside a window whose weights changed.

    Here `jumps` is [row, col], with the four directions of a cell as the bytes of one number.
    """
    # The array has a border, so this reaches a cell beyond the window on each side.
    rows = Span(window.top, window.bottom + 2, 1)
    cols = Span(window.left, window.right + 2, 1)
    _erase(jumps, rows, cols, 0xFFFFFFFF)
    _erase(jumps, rows, Span(cols.start - LONGEST_JUMP, cols.start, 1), 0xFF)
    _erase(jumps, Span(rows.start - LONGEST_JUMP, rows.start, 1), cols, 0xFF00)
    _erase(jumps, rows, Span(cols.stop, cols.stop + LONGEST_JUMP, 1), 0xFF0000)
    _erase(jumps, Span(rows.stop, rows.stop + LONGEST_JUMP, 1), cols, 0xFF000000)


@subroutine
def _erase(jumps: Array, rows: Span, cols: Span, directions: int) -> None:
    kept = np.uint32(~directions & 0xFFFFFFFF)
    for row in range(max(rows.start, 0), min(rows.stop, len(jumps))):
        cells = jumps[row, max(cols.start, 0) : cols.stop]
        for col in range(len(cells)):
            cells[col] &= kept
