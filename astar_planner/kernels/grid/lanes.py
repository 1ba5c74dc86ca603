"""Which pieces of lanes are open."""

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.compiler import kernel
from astar_planner.kernels.polyline import point_at
from astar_planner.model.arrays import Array, GridPoints, Nodes


@kernel
def check_bridges(
    anyway: DiscChecker,
    one_way: DiscChecker,
    points: GridPoints,
    firsts: Nodes,
    lasts: Nodes,
    is_open: Array,
) -> None:
    """Whether the robot can drive from each of the `firsts` of the points to its `lasts`.

    The second half of the points are the centres of the stations' cells. A line to or from one is
    never driven as it is, so it may go any way.
    """
    for line in range(len(firsts)):
        checker = one_way if 2 * max(firsts[line], lasts[line]) < len(points) else anyway
        a, b = point_at(points, firsts[line]), point_at(points, lasts[line])
        is_open[line] = line_cost(checker, a, b) < np.inf
