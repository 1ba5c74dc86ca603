"""Evenly spaced poses along a polyline."""

import math

from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.compiler import inline, kernel
from astar_planner.kernels.polyline import distance, interpolate, point_at, put
from astar_planner.model.arrays import (
    Array,
    GridPoints,
)

ALL_CLEAR = -1


@kernel
def space_evenly(
    checker: DiscChecker,
    corners: GridPoints,
    along: Array,
    spacing: float,
    may_cut: bool,
    points: GridPoints,
) -> int:
    """Write points at most `spacing` apart, and return how many.

    The line between two points cuts any corner between them. Where that is not allowed, or not
    clear, the corner becomes a point, and the stretches on its two sides are spaced separately.
    """
    put(points, 0, point_at(corners, 0))
    first, count = 0, 1
    while first < len(corners) - 1:
        last = len(corners) - 1 if may_cut else first + 1
        while True:
            steps = math.ceil((along[last] - along[first]) / spacing * (1 + 1e-7))
            pinned = _space_stretch(
                checker, corners, along, first, last, steps, points[count - 1 :]
            )
            if pinned == ALL_CLEAR:
                break
            last = pinned
        first, count = last, count + steps
    return count


@inline
def _space_stretch(
    checker: DiscChecker,
    corners: GridPoints,
    along: Array,
    first: int,
    last: int,
    steps: int,
    points: GridPoints,
) -> int:
    """Returns ALL_CLEAR, or the first corner that must not be cut."""
    step_length = (along[last] - along[first]) / max(steps, 1)
    ahead = first + 1
    for step in range(1, steps + 1):
        wanted, first_cut = along[first] + step * step_length, ahead
        while ahead < last and (along[ahead] < wanted or step == steps):
            ahead += 1
        share = (wanted - along[ahead - 1]) / (along[ahead] - along[ahead - 1])
        point = interpolate(point_at(corners, ahead - 1), point_at(corners, ahead), share)
        if step == steps:
            point = point_at(corners, last)
        put(points, step, point)
        if ahead > first_cut:
            previous = point_at(points, step - 1)
            chord_cost, old_cost = line_cost(checker, previous, point), 0.0
            is_hairpin = distance(previous, point) < step_length / 2
            for corner in range(first_cut, ahead + 1):
                following = point if corner == ahead else point_at(corners, corner)
                old_cost += line_cost(checker, previous, following)
                previous = following
            # It may cost one cell more than the corner, which is the grain of the costmap.
            if is_hairpin or not chord_cost < old_cost * (1 + 1 / step_length):
                return (first_cut + ahead - 1) >> 1
    return ALL_CLEAR
