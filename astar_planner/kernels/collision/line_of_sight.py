"""What a straight drive between two points costs, if the robot fits all the way."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import BASE_WEIGHT, IMPASSABLE, INFLATED, MARGIN, TIGHT, weight_at
from astar_planner.kernels.collision.distance import HALF_DIAGONAL, segment_clearance
from astar_planner.kernels.compiler import inline, kernel, subroutine, widen
from astar_planner.kernels.costmap.one_way import heading_bit
from astar_planner.kernels.polyline import Point, distance, interpolate, point_at
from astar_planner.model.arrays import (
    Codes,
    Flags,
    GridPoints,
    Weights,
    WrongWays,
)

CORNER_TOLERANCE = 1e-7  # cells; a line this near a corner touches the cells on both sides
NO_RULES = np.empty(0, np.uint32)
SLIVER = 1e-6  # cells; a line that is in a cell for less than this may go any way


class DiscChecker(NamedTuple):
    """A costmap, and the rules by which a disc may cross it."""

    weights: Weights
    flags: Flags
    codes: Codes
    top_weight: int  # stands in for the weight of a blocked cell that may be crossed
    radius: float
    forbidden: int  # flags of cells that may not be touched
    wrong_ways: WrongWays = NO_RULES  # by node
    sense: int = 1  # -1 if lines are given from their end to their start


@inline
def weight_under(checker: DiscChecker, point: Point) -> int:
    node = (int(point[1]) + 1) * checker.codes.shape[1] + int(point[0]) + 1
    return weight_at(checker.weights, node)


@inline
def line_cost(checker: DiscChecker, a: Point, b: Point) -> float:
    """The integral of `cell_costs` from `a` to `b`, in cell lengths; inf if it is not clear."""
    return line_cost_below(checker, a, b, IMPASSABLE)


@subroutine
def line_cost_below(checker: DiscChecker, a: Point, b: Point, heaviest: int) -> float:
    """As `line_cost`, but also inf if the line touches a cell that weighs more than `heaviest`."""
    rows, cols = len(checker.codes) - 2, checker.codes.shape[1] - 2
    if not (0 <= a[0] < cols and 0 <= a[1] < rows):
        return np.inf
    weights, flags, length = checker.weights, checker.flags, distance(a, b)
    node = (int(a[1]) + 1) * (cols + 2) + int(a[0]) + 1
    col_step, next_col, per_col = _crossings(a[0], b[0], length)
    row_step, next_row, per_row = _crossings(a[1], b[1], length)
    row_step *= cols + 2
    travelled = total = 0.0
    heading = 0
    if len(checker.wrong_ways):
        heading = heading_bit(checker.sense * (b[0] - a[0]), checker.sense * (b[1] - a[1]))
    while True:
        leaves_at = min(next_col, next_row, length)
        flag, weight = widen(flags[np.uintp(node)]), weight_at(weights, node)
        if flag & checker.forbidden or weight > heaviest:
            return np.inf
        if heading and heading & checker.wrong_ways[node] and leaves_at - travelled > SLIVER:
            return np.inf
        if flag & TIGHT:
            entry = interpolate(a, b, travelled / max(length, 1e-300))
            leave = interpolate(a, b, leaves_at / max(length, 1e-300))
            # Outside the margin, the cell's centre is known to be clear.
            known_free = 0.0 if flag & MARGIN else checker.radius - HALF_DIAGONAL
            room = segment_clearance(
                checker.codes, INFLATED, entry, leave, checker.radius, known_free
            )
            if room < checker.radius:
                return np.inf
        total += (leaves_at - travelled) * min(weight, checker.top_weight)
        if leaves_at >= length:
            return total / BASE_WEIGHT
        travelled = leaves_at
        crosses_col = next_col <= next_row + CORNER_TOLERANCE
        crosses_row = next_row <= next_col + CORNER_TOLERANCE
        if crosses_col & crosses_row:
            sides = widen(flags[node + col_step] | flags[node + row_step])
            if sides & checker.forbidden:
                return np.inf
        node += crosses_col * col_step + crosses_row * row_step
        next_col = next_col + per_col if crosses_col else next_col
        next_row = next_row + per_row if crosses_row else next_row


@subroutine
def _crossings(start: float, end: float, length: float) -> tuple[int, float, float]:
    """Along one axis: the step, the distance to the first grid line, and that between lines."""
    if abs(end - start) < 1e-12:
        return 0, np.inf, np.inf
    per_line = length / abs(end - start)
    inside = start - math.floor(start)
    if end > start:
        return 1, (1 - inside) * per_line, per_line
    return -1, inside * per_line, per_line


@kernel
def segment_cost(checker: DiscChecker, a: Point, b: Point) -> float:
    return line_cost(checker, a, b)


@kernel
def polyline_cost(checker: DiscChecker, points: GridPoints) -> float:
    total = 0.0
    for index in range(len(points)):
        total += line_cost(checker, point_at(points, max(index - 1, 0)), point_at(points, index))
    return total
