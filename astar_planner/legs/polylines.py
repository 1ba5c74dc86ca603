"""Chains of points, in grid coordinates."""

import numpy as np

from astar_planner.kernels.polyline import keep_turns, measure_along
from astar_planner.model.arrays import GridPoints


def without_straight_points(points: GridPoints) -> GridPoints:
    """Overwrites `points`."""
    return points[: keep_turns(points)]


def length_of(points: GridPoints) -> float:
    return measure_along(points, np.empty(len(points)))
