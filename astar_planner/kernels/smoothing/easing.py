"""Spreads the sharp turns that no arc could round over the poses around them."""

import math

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.compiler import kernel, subroutine
from astar_planner.kernels.polyline import interpolate, point_at, put, turn_at
from astar_planner.model.arrays import (
    GridPoints,
)

KINK_SLOPE = math.tan(math.radians(18))
MOST_SWEEPS = 40
MOST_MOVES = 50_000  # bounds the time, since a maze of one-cell passages is all kinks


@kernel
def ease_kinks(checker: DiscChecker, points: GridPoints, reach: int) -> bool:
    """Relax the `reach` points on each side of every kink, in place. Returns if there was one."""
    moves = 0
    for kink in range(1, len(points) - 1):
        for _ in range(MOST_SWEEPS):
            before, after = point_at(points, kink - 1), point_at(points, kink + 1)
            sine, cosine = turn_at(before, point_at(points, kink), after)
            # Past a right angle it is a turn on the spot, such as a reversal on a lane.
            if moves > MOST_MOVES or not 0 < KINK_SLOPE * cosine < abs(sine):
                break
            for index in range(max(kink - reach, 1), min(kink + reach + 1, len(points) - 1)):
                _relax(checker, points, index)
                moves += 1
    return moves > 0


@subroutine
def _relax(checker: DiscChecker, points: GridPoints, index: int) -> None:
    """Move a point towards where a springy rod through its neighbours would pass, if clear."""
    point = point_at(points, index)
    before, after = point_at(points, index - 1), point_at(points, index + 1)
    # Past its ends the path counts as going straight on.
    earlier = point_at(points, index - 2) if index > 1 else interpolate(point, before, 2.0)
    later = (
        point_at(points, index + 2) if index + 2 < len(points) else interpolate(point, after, 2.0)
    )
    on_rod = interpolate(interpolate(earlier, later, 0.5), interpolate(before, after, 0.5), 4 / 3)
    for share in (1.0, 0.3):
        moved = interpolate(point, on_rod, share)
        if line_cost(checker, before, moved) + line_cost(checker, moved, after) < np.inf:
            put(points, index, moved)
            return
