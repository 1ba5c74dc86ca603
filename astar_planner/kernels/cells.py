"""How a costmap is laid out for the kernels.

Arrays have a border of one blocked cell, so that no step needs a bounds check, and a node is an
index into the flattened array. Costs are whole numbers, so that equal paths tie exactly.
"""

from typing import Any

import numpy as np

from astar_planner.kernels.compiler import inline, widen
from astar_planner.model.arrays import Weights

# A cell's code is its own closeness, 0 to 100, or OBSTACLE and a bit for each kind that is there.
OBSTACLE = 128
WALL = OBSTACLE | 1
MARK = OBSTACLE | 2  # a live obstacle
UNKNOWN = OBSTACLE | 4  # or beyond the map's edge; only where that is not allowed
KEEPOUT = OBSTACLE | 8
INSCRIBED = OBSTACLE | 16  # the margin that a Nav2 costmap brings with it
SOLID = WALL | MARK | UNKNOWN  # what the robot could hit
INFLATED = SOLID | KEEPOUT

# Flags of a cell.
FORBIDDEN = 1  # an obstacle of any kind, or the border
MARGIN = 2  # its centre is nearer than the robot's radius to an inflated square
TIGHT = 4  # some point in it may be nearer than that
BLOCKED = FORBIDDEN | MARGIN

# A cell's weight is its `cell_costs` value times BASE_WEIGHT.
BASE_WEIGHT = 32
IMPASSABLE = 32767

# A step costs its length times the sum of its two weights. 577 / 408 is sqrt(2) to 2e-6.
STRAIGHT = 408
DIAGONAL = 577
OPEN_STEP = 2 * BASE_WEIGHT * STRAIGHT

# Directions count anticlockwise from +x, so the odd ones are diagonal.
ROW_STEP = np.array([0, 1, 1, 1, 0, -1, -1, -1])
COL_STEP = np.array([1, 1, 0, -1, -1, -1, 0, 1])


@inline
def is_obstacle(codes: Any, kinds: int) -> Any:
    """Of any of the `kinds`. For one code or an array of them."""
    return np.uint8(codes & kinds) > OBSTACLE


@inline
def weight_at(weights: Weights, node: int) -> int:
    return widen(weights[np.uintp(node)])  # unsigned, to skip the check for negative indices
