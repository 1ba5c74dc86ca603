"""How a costmap is laid out for the kernels.

Arrays have a border of one blocked cell, so that no step needs a bounds check, and a node is an
index into the flattened array. Costs are whole numbers, so that equal paths tie exactly.
"""

import numpy as np

# Flags of a cell.
OCCUPIED = 1  # the border too
UNKNOWN = 2  # and not allowed
MARGIN = 4  # its centre is nearer than robot_radius to an occupied square
INSCRIBED = 8  # the margin that a Nav2 costmap brings with it
TIGHT = 16  # some point in it may be nearer than robot_radius
FORBIDDEN = OCCUPIED | UNKNOWN | INSCRIBED  # in every point, not only at the centre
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
