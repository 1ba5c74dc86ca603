"""Swings a path wide where a controller that looks ahead would cut towards a wall.

A model of pure pursuit drives each stretch that is near walls. Where its track, or the path itself,
has more danger on one side, the path is pushed to the other, for as long as that helps. Points are
evenly spaced, in grid coordinates, and `reach` of their steps make one lookahead.
"""

import math

from astar_planner.kernels.cells import BASE_WEIGHT
from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost, weight_under
from astar_planner.kernels.compiler import kernel, subroutine
from astar_planner.kernels.polyline import Point, distance, point_at, put
from astar_planner.model.arrays import Array, GridPoints

SAFE_CLOSENESS, MOST_CLOSENESS = 0.45, 1.1  # the latter stands for a blocked cell
ATTEMPTS = 7
LEAST_GAIN = 0.98  # a swing must lower the danger to this share
# How much the path's own sides count, where the track's count 1.
OWN_PUSH, OWN_DANGER = 1.65, 0.6
# In lookaheads: how far aside danger is felt and a push is spread, then the size of a push.
PROBE, SPREAD = 0.1, 0.6
SHIFT_PER_PUSH, LEAST_SHIFT, MOST_SHIFT = 2.1, 0.003, 0.2
STEEPEST_BEARING = math.sqrt(0.5)  # as a sine or cosine; beyond it the robot turns on the spot


@kernel
def swing_wide(
    checker: DiscChecker,
    points: GridPoints,
    reach: int,
    heading: Point,
    budget: float,
    trial: GridPoints,
    pushes: Array,
) -> bool:
    """In place, adding at most `budget` to the cost. Returns whether anything moved.

    `heading` is the robot's, as a unit vector, or zero. `trial` and `pushes` (3 x N) are scratch.
    """
    safe = BASE_WEIGHT + SAFE_CLOSENESS * (checker.top_weight - BASE_WEIGHT)
    first, last, moved = -1, 0, False
    for index in range(len(points)):
        if weight_under(checker, point_at(points, index)) > safe:
            first, last = first if first >= 0 else max(index - 2 * reach, last), index
        if first >= 0 and (index == len(points) - 1 or index == last + 2 * reach):
            stretch, facing = points[first : index + 1], (0.0, 0.0) if first else heading
            changed, spent = _swing(checker, stretch, reach, facing, budget, trial, pushes)
            first, last, moved, budget = -1, index, moved | changed, budget - spent
    return moved


@subroutine
def _swing(
    checker: DiscChecker,
    points: GridPoints,
    reach: int,
    heading: Point,
    budget: float,
    trial: GridPoints,
    pushes: Array,
) -> tuple[bool, float]:
    """Descend the danger, halving a shift that fails. Returns if it moved, and at what cost."""
    count, trial = len(points), trial[: len(points)]
    lookahead = reach * distance(point_at(points, 0), point_at(points, 1))
    first_cost = least_danger = math.inf
    size, spent, changed = 0.0, 0.0, False
    for attempt in range(ATTEMPTS):
        cost = 0.0
        for index in range(count):
            fade = min(min(index, count - 1 - index) / reach, 1.0)
            shift = size * pushes[0, index] * fade * (2 - fade) if attempt else 0.0
            x, y = _to_the_left(points, index, reach, shift)
            put(trial, index, (points[index, 0] + x, points[index, 1] + y))
            cost += line_cost(checker, point_at(trial, max(index - 1, 0)), point_at(trial, index))
        danger = math.inf
        if cost < first_cost + budget:
            danger = _pursue(checker, trial, reach, lookahead, heading, pushes[1])
        if not danger < LEAST_GAIN * least_danger:
            size /= 2
            continue
        for source, target in ((1, 0), (0, 2), (2, 0)):  # three box filters make a bell
            strongest = _blur(pushes[source], pushes[target], count, int(SPREAD * reach))
        if attempt:
            spent, changed = cost - first_cost, True
            for index in range(count):
                put(points, index, point_at(trial, index))
        elif SHIFT_PER_PUSH * strongest < LEAST_SHIFT:
            break
        else:
            first_cost, size = cost, lookahead * min(SHIFT_PER_PUSH, MOST_SHIFT / strongest)
        least_danger = danger
    return changed, spent


@subroutine
def _pursue(
    checker: DiscChecker,
    points: GridPoints,
    reach: int,
    lookahead: float,
    heading: Point,
    pushes: Array,
) -> float:
    """Drive along the points. Fills `pushes`, leftwards positive, and returns the total danger."""
    last, step, probe, danger = len(points) - 1, lookahead / reach, PROBE * lookahead, 0.0
    for index in range(last + 1):
        aside = _to_the_left(points, index, reach, probe)
        left, right = _dangers(checker, point_at(points, index), aside)
        pushes[index] = OWN_PUSH * (right - left)
        danger += OWN_DANGER * (right + left)
    (x, y), facing, carrot = point_at(points, 0), heading, 1
    for _ in range(last):
        while carrot < last and distance((x, y), point_at(points, carrot)) < lookahead:
            carrot += 1
        away = distance((x, y), point_at(points, carrot))
        if away < lookahead / 3:
            break
        towards = (points[carrot, 0] - x) / away, (points[carrot, 1] - y) / away
        sine = facing[0] * towards[1] - facing[1] * towards[0]
        if facing[0] * towards[0] + facing[1] * towards[1] < STEEPEST_BEARING:
            sine = math.copysign(STEEPEST_BEARING, sine) if facing[0] or facing[1] else 0.0
            facing = _turned(towards, -sine)
        # One chord of the arc to the carrot, and the heading at its end.
        facing = _turned(facing, sine * step / away)
        x, y = x + step * facing[0], y + step * facing[1]
        facing = _turned(facing, sine * step / away)
        left, right = _dangers(checker, (x, y), (-probe * facing[1], probe * facing[0]))
        pushes[max(carrot - int(away / step), 0)] += right - left
        danger += right + left
    return danger


@subroutine
def _turned(direction: Point, sine: float) -> Point:
    cosine = math.sqrt(max(1 - sine * sine, 0.0))
    return cosine * direction[0] - sine * direction[1], sine * direction[0] + cosine * direction[1]


@subroutine
def _to_the_left(points: GridPoints, index: int, reach: int, size: float) -> Point:
    a = point_at(points, max(index - reach // 3, 0))
    b = point_at(points, min(index + reach // 3, len(points) - 1))
    scale = size / max(distance(a, b), 1e-9)
    return (a[1] - b[1]) * scale, (b[0] - a[0]) * scale


@subroutine
def _dangers(checker: DiscChecker, point: Point, aside: Point) -> tuple[float, float]:
    """On the left and on the right. Steep in closeness, so that the nearest pass matters most."""
    rows, cols = checker.codes.shape
    left = right = 0.0
    for side in (1.0, -1.0):
        x = min(max(point[0] + side * aside[0], 0.0), cols - 2.0)  # at most the border's cell
        y = min(max(point[1] + side * aside[1], 0.0), rows - 2.0)
        extra = weight_under(checker, (x, y)) - BASE_WEIGHT
        closeness = min(extra / max(checker.top_weight - BASE_WEIGHT, 1), MOST_CLOSENESS)
        excess = max(closeness - SAFE_CLOSENESS, 0.0)
        left, right = right, excess * excess * excess * excess
    return left, right


@subroutine
def _blur(values: Array, blurred: Array, count: int, half_width: int) -> float:
    """A moving mean. Returns its largest magnitude."""
    total = largest = 0.0
    for index in range(-half_width, count):
        if index + half_width < count:
            total += values[index + half_width]
        if index > half_width:
            total -= values[index - half_width - 1]
        if index >= 0:
            blurred[index] = total / (2 * half_width + 1)
            largest = max(largest, abs(blurred[index]))
    return largest
