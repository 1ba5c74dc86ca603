"""Points, and chains of them as N x 2 arrays."""

import math

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Array, GridPoints, GridPoses, Poses
from astar_planner.model.geometry import Pose

Point = tuple[float, float]

ROUNDING = 1e-8  # cells; two points this close are one


@inline
def point_at(points: GridPoints, index: int) -> Point:
    return points[index, 0], points[index, 1]


@inline
def interpolate(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@inline
def distance(a: Point, b: Point) -> float:
    return math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)


@inline
def put(points: GridPoints, index: int, point: Point) -> None:
    points[index, 0], points[index, 1] = point


@inline
def turn_at(a: Point, b: Point, c: Point) -> tuple[float, float]:
    """The sine and cosine of the turn at `b`, both times the lengths of its sides."""
    in_x, in_y, out_x, out_y = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return in_x * out_y - in_y * out_x, in_x * out_x + in_y * out_y


@kernel
def keep_turns(points: GridPoints) -> int:
    """Drop repeated points and those on a straight stretch, in place. Returns how many remain."""
    count = 1
    for index in range(1, len(points)):
        last, point = point_at(points, count - 1), point_at(points, index)
        if distance(last, point) < 1e-7:
            continue
        if count > 1:
            before = point_at(points, count - 2)
            sine, cosine = turn_at(before, last, point)
            count -= abs(sine) < 1e-12 * cosine
        put(points, count, point)
        count += 1
    return count


@kernel
def measure_along(corners: GridPoints, along: Array) -> float:
    """Fill `along` with the distance to each corner, and return the whole length."""
    along[0] = 0.0
    for index in range(1, len(corners)):
        step = distance(point_at(corners, index - 1), point_at(corners, index))
        along[index] = along[index - 1] + step
    return along[len(corners) - 1]


@kernel
def to_poses(line: GridPoints | GridPoses, origin: Pose, resolution: float, poses: Poses) -> float:
    """Into the map's frame. Points without yaws each face the next. Returns the length."""
    cos = resolution * math.cos(origin[2])
    sin = resolution * math.sin(origin[2])
    x, y = point_at(line, 0)
    length = yaw = last_dx = last_dy = 0.0
    for index in range(len(line)):
        put(poses, index, (origin[0] + cos * x - sin * y, origin[1] + sin * x + cos * y))
        next_x, next_y = point_at(line, min(index + 1, len(line) - 1))
        dx = next_x - x
        dy = next_y - y
        step = math.sqrt(dx * dx + dy * dy)
        if line.shape[1] == 3:
            yaw = line[index, 2] + origin[2]
            yaw -= math.tau * math.floor(yaw / math.tau + 0.5)
        elif step > ROUNDING and abs(dx - last_dx) + abs(dy - last_dy) > 1e-10:  # atan2 is slow
            yaw = math.atan2(sin * dx + cos * dy, cos * dx - sin * dy)
            last_dx, last_dy = dx, dy
        poses[index, 2] = yaw
        if step > ROUNDING:
            x, y = next_x, next_y
            length += step
    return length * resolution


@inline
def wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)
