"""True distances from segments to occupied squares, in grid coordinates."""

import math

from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.kernels.polyline import Point, distance, interpolate, point_at
from astar_planner.model.arrays import (
    GridPoints,
    Occupancy,
)

HALF_DIAGONAL = 0.7072


@subroutine
def segment_clearance(
    occupancy: Occupancy, threshold: int, a: Point, b: Point, limit: float, known_free: float
) -> float:
    """The distance to the nearest occupied square, or `limit` if none is nearer.

    It looks at a disc around the segment, so keep segments short. No occupied cell may have its
    centre within `known_free` of the segment's middle, which turns the disc into a ring.
    """
    rows, cols = occupancy.shape
    middle, half_length = interpolate(a, b, 0.5), distance(a, b) / 2
    x, y = middle[0] - 0.5, middle[1] - 0.5
    outer = limit + half_length + HALF_DIAGONAL
    for row in range(max(math.ceil(y - outer), 0), min(math.floor(y + outer) + 1, rows)):
        span = math.sqrt(max(outer**2 - (row - y) ** 2, 0.0))
        hole = math.sqrt(max(max(known_free, 0.0) ** 2 - (row - y) ** 2, 0.0))
        for left, right in ((x - span, x - hole), (x + hole, x + span)):
            for col in range(max(math.ceil(left), 0), min(math.floor(right) + 1, cols)):
                if occupancy[row, col] >= threshold:
                    centre = col + 0.5, row + 0.5
                    if _point_to_square(middle, centre) - half_length < limit:
                        limit = min(limit, _segment_to_square(a, b, centre))
    return limit


@kernel
def polyline_clearance(
    occupancy: Occupancy, threshold: int, points: GridPoints, limit: float
) -> float:
    for index in range(len(points)):
        a, b = point_at(points, max(index - 1, 0)), point_at(points, index)
        parts = int(distance(a, b) / max(limit, 2.0)) + 1
        for part in range(parts):
            begin, end = interpolate(a, b, part / parts), interpolate(a, b, (part + 1) / parts)
            limit = segment_clearance(occupancy, threshold, begin, end, limit, 0.0)
    return limit


@inline
def _point_to_square(point: Point, centre: Point) -> float:
    dx, dy = abs(point[0] - centre[0]) - 0.5, abs(point[1] - centre[1]) - 0.5
    return math.sqrt(max(dx, 0.0) ** 2 + max(dy, 0.0) ** 2)


@inline
def _segment_to_square(a: Point, b: Point, centre: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    x, y = centre[0] - a[0], centre[1] - a[1]
    # They overlap unless an axis, or the segment's normal, separates them.
    apart = abs(x - dx / 2) > (abs(dx) + 1) / 2 or abs(y - dy / 2) > (abs(dy) + 1) / 2
    if not apart and abs(x * dy - y * dx) <= (abs(dx) + abs(dy)) / 2:
        return 0.0
    # Otherwise the nearest pair includes an end of the segment or a corner of the square.
    least = min(_point_to_square(a, centre), _point_to_square(b, centre))
    length_squared = max(dx * dx + dy * dy, 1e-300)
    for corner in range(4):
        corner_x, corner_y = x - 0.5 + (corner & 1), y - 0.5 + (corner >> 1)
        share = min(max((corner_x * dx + corner_y * dy) / length_squared, 0.0), 1.0)
        least = min(least, distance((share * dx, share * dy), (corner_x, corner_y)))
    return least
