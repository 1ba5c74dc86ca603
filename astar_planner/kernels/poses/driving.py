"""What a motion costs on the map, if the body stays clear. In grid coordinates.

A motion is checked as the same straight steps that a path's poses are later laid along, so no
allowance is needed for the difference between an arc and its chords.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import BASE_WEIGHT
from astar_planner.kernels.collision.distance import HALF_DIAGONAL
from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.collision.sweep import (
    Frame,
    PolygonChecker,
    field_near,
    frame_of,
    nearest_cell,
    pose_at,
    step_clearance,
    to_map,
)
from astar_planner.kernels.compiler import inline, kernel, subroutine, widen
from astar_planner.kernels.polyline import distance, point_at
from astar_planner.kernels.poses.curves import (
    ANY_GEAR,
    Steering,
    chord_of,
    effort,
    gear_after,
    shift_cost,
    wrapped,
)
from astar_planner.model.arrays import Array, GridPoses, Weights
from astar_planner.model.geometry import Pose

MOST_TURN = 0.1  # radians in a step


class Driver(NamedTuple):
    """A robot on a costmap."""

    body: PolygonChecker
    probes: Array  # points on the body's outline
    trusts_probes: bool  # whatever the distance field shows at one is in the body's way
    steering: Steering
    weights: Weights
    margin: float
    comfort: float  # with less room than this beyond the margin, driving costs more:
    squeeze_cost: float  # this much more with none
    base: DiscChecker  # for the base alone: one-way rules, and a Nav2 costmap's own margin
    step: float


@inline
def step_count(step: float, length: float, turn: float) -> int:
    return int(max(abs(length) / step, abs(turn) / MOST_TURN) * (1 - 1e-12)) + 1


@inline
def cost_rate(driver: Driver, weight: int, room: float) -> float:
    """What `effort` is multiplied by, over a cell of that weight and with that much room."""
    squeeze = min(max(1 - room / driver.comfort, 0.0), 1.5) ** 2
    return min(weight, driver.base.top_weight) / BASE_WEIGHT + driver.squeeze_cost * squeeze


@subroutine
def motion_cost(driver: Driver, start: Pose, length: float, turn: float, limit: float) -> float:
    """Inf if the motion is not clear, or costs more than `limit`."""
    steps = step_count(driver.step, length, turn)
    chord, each_turn = chord_of(length / steps, turn / steps), turn / steps
    each_effort = effort(driver.steering, length, turn) / steps
    x, y, cos, sin = frame_of((start[0], start[1], start[2] + each_turn / 2))
    turn_cos, turn_sin = (math.cos(each_turn), math.sin(each_turn)) if turn else (1.0, 0.0)
    a, total, room = start, each_effort * steps, 0.0
    for _ in range(steps):
        b = x + chord * cos, y + chord * sin, a[2] + each_turn
        middle = (x + b[0]) / 2, (y + b[1]) / 2, cos, sin
        rate, room = _step_rate(driver, a, b, middle, chord, room)
        total += (rate - 1) * each_effort
        if not total < limit:
            return np.inf
        a, x, y = b, b[0], b[1]
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    return total


@kernel
def find_fitting(driver: Driver, poses: GridPoses, fits: Array) -> None:
    for index in range(len(poses)):
        fits[index] = motion_cost(driver, pose_at(poses, index), 0.0, 0.0, np.inf) < np.inf


@kernel
def path_cost(driver: Driver, poses: GridPoses) -> float:
    """Of steps that are known to be clear."""
    total, gear = 0.0, ANY_GEAR
    for index in range(1, len(poses)):
        a, b = pose_at(poses, index - 1), pose_at(poses, index)
        turn = wrapped(b[2] - a[2])
        middle = frame_of(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, a[2] + turn / 2))
        length = distance(a[:2], b[:2])
        if (b[0] - a[0]) * middle[2] + (b[1] - a[1]) * middle[3] < -1e-9:
            length *= -1 if driver.steering.reverse_penalty < np.inf else 1
        rate = cost_rate(driver, _weight_under(driver, middle), _probed_room(driver, middle))
        next_gear = gear_after(gear, length, turn)
        total += rate * effort(driver.steering, length, turn)
        total, gear = total + shift_cost(driver.steering, gear, next_gear), next_gear
    return total


@inline
def _step_rate(
    driver: Driver, a: Pose, b: Pose, middle: Frame, chord: float, room: float
) -> tuple[float, float]:
    """A step's `cost_rate`, or inf if it is forbidden; and the least room at the next step.

    Every rule about where a robot may drive is applied here.
    """
    body, (rows, cols) = driver.body, driver.weights.shape
    if not (0 <= min(a[0], b[0]) <= max(a[0], b[0]) < cols - 2):
        return np.inf, 0.0
    if not (0 <= min(a[1], b[1]) <= max(a[1], b[1]) < rows - 2):
        return np.inf, 0.0
    sweep = abs(chord) + abs(b[2] - a[2]) * body.reach
    margin, probed = driver.margin, driver.comfort
    if room < max(driver.comfort, sweep / 2):
        room = least_room(driver, middle)
    if room < driver.comfort:
        probed = _probed_room(driver, middle)
    if probed < -HALF_DIAGONAL and driver.trusts_probes:
        return np.inf, 0.0
    if room < sweep / 2 and step_clearance(body, a, b, margin, margin) < margin:
        return np.inf, 0.0
    base = driver.base
    if (base.forbidden or len(base.wrong_ways)) and line_cost(base, a[:2], b[:2]) == np.inf:
        return np.inf, 0.0
    return cost_rate(driver, _weight_under(driver, middle), probed), room - sweep


@inline
def _weight_under(driver: Driver, frame: Frame) -> int:
    rows, cols = driver.weights.shape
    row, col = min(np.uintp(frame[1] + 1), np.uintp(rows - 1)), np.uintp(frame[0] + 1)
    return widen(driver.weights[row, min(col, np.uintp(cols - 1))])


@inline
def least_room(driver: Driver, frame: Frame) -> float:
    """A lower bound on the body's distance from obstacles, beyond the margin."""
    discs, least = driver.body.discs, np.inf
    for disc in range(len(discs)):
        field, error = field_near(driver.body.distances, to_map(frame, point_at(discs, disc)))
        least = min(least, field - error - discs[disc, 2])
    return least - driver.margin


@inline
def _probed_room(driver: Driver, frame: Frame) -> float:
    """About that distance, to a cell."""
    least = np.int32(2**30)
    for probe in range(len(driver.probes)):
        row, col = nearest_cell(
            driver.body.distances, to_map(frame, point_at(driver.probes, probe))
        )
        least = min(least, driver.body.distances[np.uintp(row + 1), np.uintp(col + 1)])
    return math.sqrt(least) / 2 - driver.margin
