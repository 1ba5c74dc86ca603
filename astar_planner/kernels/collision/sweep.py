"""The exact distance from a moving polygon to the squares of obstacles, in grid coordinates.

In a step, the polygon moves linearly in x, y and yaw. A few discs cover it, so that the distance
field settles most steps, and leaves only a thin ring of cells to look at for the others.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import is_obstacle
from astar_planner.kernels.collision.distance import (
    HALF_DIAGONAL,
    TOUCHING,
    corner_of,
    is_box_empty,
    point_to_segment,
    segment_to_square,
)
from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.kernels.polyline import Point, distance, point_at, turn_at, wrapped
from astar_planner.model.arrays import Array, Codes, GridPoses
from astar_planner.model.geometry import Pose

PRECISION = 1e-7  # cells
LONGEST_STEP = 4.0  # cells; a longer one is measured in parts

Frame = tuple[float, float, float, float]  # x, y, and the cosine and sine of the yaw


class PolygonChecker(NamedTuple):
    """A body in its base frame, and the obstacles that it must avoid. A disc has one vertex."""

    codes: Codes
    distances: Array  # may be empty
    kinds: int
    vertices: Array
    discs: Array  # x, y and radius; together they cover the body
    box: tuple[float, float, float, float]  # the middle of the bounding box, and half its sides
    reach: float  # from the base to the farthest vertex or disc's centre


@inline
def frame_of(pose: Pose) -> Frame:
    return pose[0], pose[1], math.cos(pose[2]), math.sin(pose[2])


@inline
def to_map(frame: Frame, point: Point) -> Point:
    x, y, cos, sin = frame
    return x + cos * point[0] - sin * point[1], y + sin * point[0] + cos * point[1]


@inline
def _to_body(frame: Frame, point: Point) -> Point:
    dx, dy = point[0] - frame[0], point[1] - frame[1]
    return frame[2] * dx + frame[3] * dy, frame[2] * dy - frame[3] * dx


@inline
def pose_at(poses: GridPoses, index: int) -> Pose:
    return poses[index, 0], poses[index, 1], poses[index, 2]


@inline
def between(a: Pose, b: Pose, share: float) -> Pose:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@inline
def nearest_cell(bordered: Array, point: Point) -> tuple[int, int]:
    rows, cols = bordered.shape
    return min(max(int(point[1]), 0), rows - 3), min(max(int(point[0]), 0), cols - 3)


@inline
def field_near(distances: Array, point: Point) -> tuple[float, float]:
    """The distance field at the map's nearest cell centre, and how far away that centre is."""
    row, col = nearest_cell(distances, point)
    squared = distances[np.uintp(row + 1), np.uintp(col + 1)]
    return math.sqrt(squared) / 2, distance(point, (col + 0.5, row + 0.5))


@subroutine
def step_clearance(body: PolygonChecker, a: Pose, b: Pose, limit: float, enough: float) -> float:
    """The least distance to an obstacle, up to `limit`; or any distance found below `enough`."""
    rows, cols = body.codes.shape
    middle, ends = frame_of(between(a, b, 0.5)), (frame_of(a), frame_of(b))
    travel, turn = distance(a[:2], b[:2]), abs(b[2] - a[2])
    for disc in range(len(body.discs)):
        x, y = centre = to_map(middle, point_at(body.discs, disc))
        field, error = field_near(body.distances, centre) if len(body.distances) else (0.0, 0.0)
        radius = body.discs[disc, 2] + (travel + turn * body.reach) / 2
        if field - error >= radius + limit:
            continue
        if not field and is_box_empty(body.codes, body.kinds, centre, centre, radius + limit):
            continue
        # Obstacles' centres lie in a ring. Indices count the border.
        outer, inner = radius + limit + HALF_DIAGONAL, max(field - error, 0.0)
        x, y = x + 0.5, y + 0.5
        for row in range(max(math.ceil(y - outer), 0), min(math.floor(y + outer) + 1, rows)):
            span = math.sqrt(max(outer**2 - (row - y) ** 2, 0.0))
            hole = math.sqrt(max(inner**2 - (row - y) ** 2, 0.0))
            for left, right in ((x - span, x - hole), (x + hole, x + span)):
                for col in range(max(math.ceil(left), 0), min(math.floor(right) + 1, cols)):
                    if is_obstacle(body.codes[np.uintp(row), np.uintp(col)], body.kinds):
                        square = col - 0.5, row - 0.5
                        if _may_come_within(body, ends, travel, turn, square, limit):
                            limit = _square_clearance(body, a, b, square, limit, enough)
                            if limit < enough or limit == 0:
                                return limit
    return limit


@kernel
def path_clearance(body: PolygonChecker, poses: GridPoses, limit: float, enough: float) -> float:
    """As `step_clearance`, over all the steps between some poses."""
    for index in range(len(poses)):
        a, b = pose_at(poses, max(index - 1, 0)), pose_at(poses, index)
        b = b[0], b[1], a[2] + wrapped(b[2] - a[2])
        parts = int((distance(a[:2], b[:2]) + abs(b[2] - a[2]) * body.reach) / LONGEST_STEP) + 1
        for part in range(parts):
            begin, end = between(a, b, part / parts), between(a, b, (part + 1) / parts)
            limit = step_clearance(body, begin, end, limit, enough)
            if limit < enough or limit == 0:
                return limit
    return limit


@inline
def _may_come_within(
    body: PolygonChecker,
    ends: tuple[Frame, Frame],
    travel: float,
    turn: float,
    square: Point,
    limit: float,
) -> bool:
    """A quick test against the bounding box, which is all but exact along its sides."""
    x, y, half_length, half_width = body.box
    (x0, y0), (x1, y1) = _to_body(ends[0], square), _to_body(ends[1], square)
    extent = max(abs(ends[0][2]) + abs(ends[0][3]), abs(ends[1][2]) + abs(ends[1][3])) / 2
    extent += _bulge(abs(x0) + abs(y0) + 1, travel, turn)
    beyond_end = max(min(x0, x1) - x, x - max(x0, x1)) - half_length - extent
    beyond_side = max(min(y0, y1) - y, y - max(y0, y1)) - half_width - extent
    return max(beyond_end, 0.0) ** 2 + max(beyond_side, 0.0) ** 2 < limit * limit


@inline
def _bulge(lever: float, travel: float, turn: float) -> float:
    """How far a point's track, seen from the other frame, can stray from its chord."""
    return turn * (turn * (lever + travel) + 2 * travel) / 8


@subroutine
def _square_clearance(
    body: PolygonChecker, a: Pose, b: Pose, square: Point, limit: float, enough: float
) -> float:
    """Takes tracks as straight, and halves the parts of the step in which that could matter."""
    vertices, begin = body.vertices, frame_of(a)
    if _contains(vertices, _to_body(begin, square)):
        return 0.0
    for index in range(len(vertices)):
        edge = (
            to_map(begin, point_at(vertices, index - 1)),
            to_map(begin, point_at(vertices, index)),
        )
        limit = min(limit, segment_to_square(edge[0], edge[1], square))
    travel, turn = distance(a[:2], b[:2]), abs(b[2] - a[2]) * (len(vertices) > 1)
    bulge = _bulge(max(body.reach, distance(a[:2], square) + 1), travel, turn)
    done, share = 0.0, 1.0
    while done < 1 and limit >= enough and limit > 0:
        share = min(share, 1 - done)
        end, error = frame_of(between(a, b, done + share)), bulge * share * share
        gap = _straight_sweep(vertices, begin, end, square)
        if error > PRECISION and gap - error < limit - PRECISION:
            limit, share = min(limit, gap + error), share / 2
        else:
            limit, begin, done, share = min(limit, gap), end, done + share, share * 2
    return limit


@subroutine
def _straight_sweep(vertices: Array, begin: Frame, end: Frame, square: Point) -> float:
    """The nearest pair includes a vertex of the body or a corner of the square."""
    least = np.inf
    for index in range(len(vertices)):
        vertex = point_at(vertices, index)
        least = min(least, segment_to_square(to_map(begin, vertex), to_map(end, vertex), square))
    for number in range(4 if len(vertices) > 1 else 0):
        corner = corner_of(square, number)
        track = _to_body(begin, corner), _to_body(end, corner)
        for index in range(len(vertices)):
            edge = point_at(vertices, index - 1), point_at(vertices, index)
            least = min(least, _segment_to_segment(track[0], track[1], edge[0], edge[1]))
    return least and max(least, TOUCHING)


@inline
def _segment_to_segment(a: Point, b: Point, c: Point, d: Point) -> float:
    if turn_at(a, b, c)[0] * turn_at(a, b, d)[0] < 0 > turn_at(c, d, a)[0] * turn_at(c, d, b)[0]:
        return 0.0
    ends = min(point_to_segment(a, c, d), point_to_segment(b, c, d))
    return min(ends, point_to_segment(c, a, b))  # d is the next edge's c


@inline
def _contains(vertices: Array, point: Point) -> bool:
    inside = False
    for index in range(len(vertices)):
        a, b = point_at(vertices, index - 1), point_at(vertices, index)
        if (a[1] > point[1]) != (b[1] > point[1]):
            inside ^= (turn_at(a, b, point)[0] > 0) == (b[1] > a[1])
    return inside
