"""Any-angle shortcuts that stay clear and cost no more. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.cells import BASE_WEIGHT
from astar_planner.kernels.collision.line_of_sight import (
    DiscChecker,
    line_cost,
    line_cost_below,
    weight_under,
)
from astar_planner.kernels.compiler import inline, kernel
from astar_planner.kernels.polyline import distance, interpolate, point_at, put
from astar_planner.model.arrays import (
    Array,
    GridPoints,
)

SAMPLE_SPACING = 2.0  # cells between the places where a shortcut may begin or end
SPENDABLE_SAVING = 0.25  # of the length that a shortcut saves, this much may go on nearer walls
SHORTCUT_SLACK = 1.002
WEIGHT_SLACK = 1.1
LENGTH, COST, WEIGHT = 2, 3, 4  # the columns of a sample, after x and y


@kernel
def take_shortcuts(
    checker: DiscChecker, corners: GridPoints, samples: Array, shortened: GridPoints
) -> int:
    """Take the longest worthwhile shortcut, again and again, from the last corner to the first.

    So `shortened` gets the result reversed, and a second call pulls from the other end.
    `samples` is scratch. Returns the number of corners.
    """
    end = _sample_backwards(checker, corners, samples) - 1
    anchor, count = 0, 1
    put(shortened, 0, point_at(samples, 0))
    while anchor < end:
        # Double the reach until a shortcut fails, then bisect.
        good, bad, reach = anchor + 1, end + 1, 8
        while good + 1 < bad:
            trial = min(anchor + reach, end) if bad > end else (good + bad) >> 1
            if _is_shortcut(checker, samples, anchor, trial):
                good, reach = trial, 2 * reach
            else:
                bad = trial
        anchor = good
        put(shortened, count, point_at(samples, anchor))
        count += 1
    return count


@inline
def _sample_backwards(checker: DiscChecker, corners: GridPoints, samples: Array) -> int:
    previous = point_at(corners, len(corners) - 1)
    put(samples, 0, previous)
    samples[0, LENGTH] = samples[0, COST] = 0.0
    samples[0, WEIGHT] = weight_under(checker, previous)
    count = 1
    for index in range(len(corners) - 1, 0, -1):
        a, b = point_at(corners, index), point_at(corners, index - 1)
        is_open = line_cost_below(checker, b, a, BASE_WEIGHT) < np.inf
        parts = math.ceil(distance(a, b) / SAMPLE_SPACING)
        length = distance(a, b) / max(parts, 1)
        for part in range(1, parts + 1):
            point = b if part == parts else interpolate(a, b, part / parts)
            cost = length if is_open else line_cost(checker, point, previous)
            put(samples, count, point)
            samples[count, LENGTH] = samples[count - 1, LENGTH] + length
            # Rounding can make a piece of a clear line graze a corner.
            samples[count, COST] = samples[count - 1, COST] + (cost if cost < np.inf else length)
            samples[count, WEIGHT] = weight_under(checker, point)
            previous, count = point, count + 1
    return count


@inline
def _is_shortcut(checker: DiscChecker, samples: Array, first: int, last: int) -> bool:
    """Whether the straight line is clear, cheaper, and no nearer to walls than the way round."""
    a, b = point_at(samples, first), point_at(samples, last)
    saved = samples[last, LENGTH] - samples[first, LENGTH] - distance(a, b)
    old_cost = samples[last, COST] - samples[first, COST]
    heaviest = BASE_WEIGHT
    if old_cost > saved + distance(a, b) + 1e-6:
        for index in range(first, last + 1):
            heaviest = max(heaviest, int(samples[index, WEIGHT]))
    # From the far end, near which a trial usually fails.
    cost = line_cost_below(checker, b, a, int(WEIGHT_SLACK * heaviest))
    return cost <= SHORTCUT_SLACK * old_cost - (1 - SPENDABLE_SAVING) * saved
