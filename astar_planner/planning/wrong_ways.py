"""Whether a line goes against a one-way zone or lane, on a map that has no costmap."""

import math

import numpy as np

from astar_planner.costmap.collision import NOT_TOUCHING
from astar_planner.costmap.layers import Layers
from astar_planner.kernels.line_of_sight import DiscChecker, polyline_cost
from astar_planner.model.arrays import GridPoints
from astar_planner.model.window import Window

STEPS_AT_ONCE = 400


def goes_the_wrong_way(layers: Layers, points: GridPoints) -> bool:
    if not layers.has_one_way_rules:
        return False
    points = points[:, :2].clip(0, np.subtract(layers.grid.shape[::-1], NOT_TOUCHING))
    for first in range(0, len(points) - 1, STEPS_AT_ONCE):
        line = points[first : first + STEPS_AT_ONCE + 1]
        window = Window.around(line, 0, layers.grid.shape)
        wrong_ways = layers.wrong_ways(window)
        nothing = np.zeros(wrong_ways.shape, np.uint8)
        floor = np.zeros(wrong_ways.size, np.int16), nothing.ravel(), nothing
        checker = DiscChecker(*floor, 0, 0.0, 0, wrong_ways.ravel())
        if polyline_cost(checker, line - (window.left, window.top)) == math.inf:
            return True
    return False
