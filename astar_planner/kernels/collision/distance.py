"""True distances from segments to the squares of obstacles, in grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.cells import is_obstacle
from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.kernels.polyline import Point, distance, interpolate, point_at
from astar_planner.model.arrays import (
    Codes,
    GridPoints,
)

HALF_DIAGONAL = 0.7072
TOUCHING = 1e-9  # the distance of a segment that is within GRAZE of a square's outline
GRAZE = 2e-6
RUN = 16  # points that are ruled out together


@subroutine
def segment_clearance(
    codes: Codes, kinds: int, a: Point, b: Point, limit: float, known_free: float
) -> float:
    """The distance to the nearest square of those `kinds`, or `limit` if none is nearer.

    It looks at a disc around the segment, so keep segments short. No such cell may have its
    centre within `known_free` of the segment's middle, which turns the disc into a ring.
    """
    rows, cols = codes.shape
    middle, half_length = interpolate(a, b, 0.5), distance(a, b) / 2
    x, y = middle[0] + 0.5, middle[1] + 0.5  # as indices, with the border
    outer = limit + half_length + HALF_DIAGONAL
    for row in range(max(math.ceil(y - outer), 0), min(math.floor(y + outer) + 1, rows)):
        span = math.sqrt(max(outer**2 - (row - y) ** 2, 0.0))
        hole = math.sqrt(max(max(known_free, 0.0) ** 2 - (row - y) ** 2, 0.0))
        for left, right in ((x - span, x - hole), (x + hole, x + span)):
            for col in range(max(math.ceil(left), 0), min(math.floor(right) + 1, cols)):
                if is_obstacle(codes[row, col], kinds):
                    centre = col - 0.5, row - 0.5
                    if _point_to_square(middle, centre) - half_length < limit:
                        limit = min(limit, segment_to_square(a, b, centre))
    return limit


@kernel
def polyline_clearance(codes: Codes, kinds: int, points: GridPoints, limit: float) -> float:
    for first in range(0, max(len(points) - 1, 1), RUN):
        run = points[first : first + RUN + 1]
        if _is_run_in_the_open(codes, kinds, run, limit):
            continue
        for index in range(min(len(run) - 1, 1), len(run)):
            a, b = point_at(run, max(index - 1, 0)), point_at(run, index)
            parts = int(distance(a, b) / max(limit, 2.0)) + 1
            for part in range(parts):
                begin, end = interpolate(a, b, part / parts), interpolate(a, b, (part + 1) / parts)
                limit = segment_clearance(codes, kinds, begin, end, limit, 0.0)
    return limit


@inline
def _is_run_in_the_open(codes: Codes, kinds: int, points: GridPoints, margin: float) -> bool:
    """Whether the box round the points, and `margin` more, is both small and free of obstacles."""
    left, top = right, bottom = point_at(points, 0)
    for index in range(len(points)):
        x, y = point_at(points, index)
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    if min(right - left, bottom - top) > 4 * RUN + margin:
        return False
    return is_box_empty(codes, kinds, (left, top), (right, bottom), margin)


@inline
def is_box_empty(codes: Codes, kinds: int, low: Point, high: Point, margin: float) -> bool:
    greatest = np.uint8(0)
    for row in range(max(int(low[1] - margin), 0), min(int(high[1] + margin) + 2, len(codes))):
        cells = codes[row, max(int(low[0] - margin), 0) : max(int(high[0] + margin) + 2, 0)]
        for col in range(len(cells)):
            greatest = max(greatest, np.uint8(cells[col] & kinds))
    return not is_obstacle(greatest, kinds)


@inline
def _point_to_square(point: Point, centre: Point) -> float:
    dx, dy = abs(point[0] - centre[0]) - 0.5, abs(point[1] - centre[1]) - 0.5
    return math.sqrt(max(dx, 0.0) ** 2 + max(dy, 0.0) ** 2)


@inline
def segment_to_square(a: Point, b: Point, centre: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    x, y = centre[0] - a[0], centre[1] - a[1]
    # They overlap unless an axis, or the segment's normal, separates them.
    side = 1 - GRAZE
    apart = abs(x - dx / 2) > (abs(dx) + side) / 2 or abs(y - dy / 2) > (abs(dy) + side) / 2
    if not apart and abs(x * dy - y * dx) <= side * (abs(dx) + abs(dy)) / 2:
        return 0.0
    # Otherwise the nearest pair includes an end of the segment or a corner of the square.
    least = min(_point_to_square(a, centre), _point_to_square(b, centre))
    for number in range(4):
        least = min(least, point_to_segment(corner_of(centre, number), a, b))
    return max(least, TOUCHING)


@inline
def corner_of(centre: Point, number: int) -> Point:
    return centre[0] - 0.5 + (number & 1), centre[1] - 0.5 + (number >> 1)


@inline
def point_to_segment(point: Point, a: Point, b: Point) -> float:
    dx, dy, x, y = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    share = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-300), 0.0), 1.0)
    return distance((share * dx, share * dy), (x, y))
