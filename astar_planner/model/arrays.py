"""Array types, named for what they hold.

Grid coordinates are (x, y) in cells from the map's corner. A node is a search space's number for
a state; on a costmap it is an index into the flattened arrays, border included.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Poses = NDArray[np.float64]  # N x 3: x and y in metres, and yaw
WorldPoints = NDArray[np.float64]  # N x 2, in metres
GridPoses = NDArray[np.float64]  # N x 3, in grid coordinates, with the yaw from the grid's x axis
GridPoints = NDArray[np.float64]  # N x 2, in grid coordinates
Cells = NDArray[np.int64]  # N x 2: (row, col)
Nodes = NDArray[np.int64]
Costs = NDArray[np.float64]  # metres of open floor; inf where there is no way

# One value for each cell. kernels/cells.py explains the next three.
Occupancy = NDArray[np.int8]
Codes = NDArray[np.uint8]
Weights = NDArray[np.int16]
Flags = NDArray[np.uint8]
WrongWays = NDArray[np.uint32]  # the forbidden headings, as kernels/costmap/one_way.py explains

Array = NDArray[Any]  # records, tables and scratch, which are explained where they are made
