"""Which pieces of lanes are open, and which closed ones can be passed."""

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.compiler import kernel
from astar_planner.kernels.polyline import distance, point_at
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


@kernel
def measure_sidesteps(
    checker: DiscChecker, starts: GridPoints, ends: GridPoints, offsets: Array, least: Array
) -> None:
    """Lower `least` to the offset, to either side, at which the robot can pass along each line."""
    for line in range(len(starts)):
        a, b = point_at(starts, line), point_at(ends, line)
        for attempt in range(2 * len(offsets)):
            scale = offsets[attempt >> 1] / distance(a, b) * (1 if attempt & 1 else -1)
            x, y = (a[1] - b[1]) * scale, (b[0] - a[0]) * scale
            c, d = (a[0] + x, a[1] + y), (b[0] + x, b[1] + y)
            if line_cost(checker, c, d) < np.inf and (
                line_cost(checker, a, c) + line_cost(checker, d, b) < np.inf
            ):
                least[line] = offsets[attempt >> 1]
                break
