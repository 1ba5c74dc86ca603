"""Motions of a wheeled robot, and the curves of three motions that join two poses on open floor.

A motion is a signed length and a turn: a straight line, an arc, or a turn on the spot. The curves
are Dubins' and, in reverse, the like words of Reeds and Shepp. Lengths are in cells.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, subroutine
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

Motion = tuple[float, float]

REVERSE, ON_THE_SPOT, FORWARD, ANY_GEAR = -1, 0, 1, 2
NEGLIGIBLE = 1e-8  # cells or radians
UNSEEN = 1e-5  # a motion this small gets no pose of its own
MOST_CURVES = 32
CURVE = np.dtype([("cost", "f8"), ("motions", "f8", (3, 2))], align=True)


class Steering(NamedTuple):
    """How a robot can move, and what that costs on open floor."""

    least_radius: float
    easy_radius: float  # of the arcs that it prefers, which may be wider
    reverse_penalty: float  # inf if it may not reverse
    easy_turn_cost: float  # for each radian
    sharp_turn_cost: float
    gear_change_cost: float
    curves: Array  # scratch


@inline
def wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@inline
def chord_of(length: float, turn: float) -> float:
    return length * math.sin(turn / 2) / (turn / 2) if turn else length


@subroutine
def moved(pose: Pose, length: float, turn: float) -> Pose:
    chord, heading = chord_of(length, turn), pose[2] + turn / 2
    return pose[0] + chord * math.cos(heading), pose[1] + chord * math.sin(heading), pose[2] + turn


@inline
def is_still(length: float, turn: float) -> bool:
    return length == 0 and turn == 0


@inline
def gear_after(gear: int, length: float, turn: float) -> int:
    if is_still(length, turn):
        return gear
    return FORWARD if length > 0 else REVERSE if length < 0 else ON_THE_SPOT


@inline
def shift_cost(steering: Steering, gear: int, next_gear: int) -> float:
    """Stopping to turn on the spot is half of a change from forward to reverse."""
    if gear == ANY_GEAR or next_gear == ANY_GEAR:
        return 0.0
    return steering.gear_change_cost * abs(gear - next_gear) / 2


@inline
def effort(steering: Steering, length: float, turn: float) -> float:
    """The cost of a motion on open floor."""
    is_sharp = abs(length) < 0.99 * steering.easy_radius * abs(turn)
    turning = abs(turn) * (steering.sharp_turn_cost if is_sharp else steering.easy_turn_cost)
    return turning + (-length * steering.reverse_penalty if length < 0 else length)


@subroutine
def list_curves(steering: Steering, a: Pose, b: Pose, gears: tuple[int, int]) -> int:
    """Fill `steering.curves` with ways from `a` to `b`, and return how many there are.

    `gears` are those before and after the curve. If the yaw of `b` is NaN, any heading will do.
    """
    count, ends_free = 0, math.isnan(b[2])
    end_yaw = 0.0 if ends_free else b[2]
    a_cos, a_sin, b_cos, b_sin = (
        math.cos(a[2]),
        math.sin(a[2]),
        math.cos(end_yaw),
        math.sin(end_yaw),
    )
    for choice in range(1 + (steering.least_radius < steering.easy_radius)):
        radius = steering.least_radius if choice else steering.easy_radius
        for sides in range(1 if radius == 0 else 2 if ends_free else 4):
            # Signed radii: a circle to the robot's left has a positive one.
            first = -radius if sides & 1 else radius
            last = 0.0 if ends_free else -radius if sides & 2 else radius
            dx = b[0] - last * b_sin - a[0] + first * a_sin
            dy = b[1] + last * b_cos - a[1] - first * a_cos
            gap = math.sqrt(dx * dx + dy * dy)
            bearing = math.atan2(dy, dx) if gap > NEGLIGIBLE else a[2]
            ends = a[2], first, b[2], last
            count = _along_tangents(steering, ends, gears, gap, bearing, count)
            if first == last and NEGLIGIBLE < gap < 4 * radius:
                count = _round_a_third_circle(steering, ends, gears, gap, bearing, count)
    return count


Ends = tuple[float, float, float, float]  # the yaw and signed radius at one end, then the other


@inline
def _along_tangents(
    steering: Steering, ends: Ends, gears: tuple[int, int], gap: float, bearing: float, count: int
) -> int:
    offset = ends[1] - ends[3]
    if gap < abs(offset) - NEGLIGIBLE:
        return count
    length = math.sqrt(gap * gap - offset * offset) if gap > abs(offset) + NEGLIGIBLE / 100 else 0.0
    slant = math.atan2(offset, length) if offset else 0.0
    for backwards in range(1 + (steering.reverse_penalty < np.inf)):
        heading = bearing + (math.pi - slant if backwards else slant)
        straight = (-length if backwards else length) * (length > NEGLIGIBLE), 0.0
        count = _add(steering, ends, gears, heading, straight, count)
    return count


@inline
def _round_a_third_circle(
    steering: Steering, ends: Ends, gears: tuple[int, int], gap: float, bearing: float, count: int
) -> int:
    radius = ends[1]
    spread = math.acos(gap / (4 * abs(radius)))
    for choice in range(4 if steering.reverse_penalty < np.inf else 2):
        aside = -spread if choice & 1 else spread
        heading = bearing + aside + math.copysign(math.pi / 2, radius)
        arc = _arc(-radius, math.pi - 2 * aside, choice >= 2)
        count = _add(steering, ends, gears, heading, arc, count)
    return count


@subroutine
def _add(
    steering: Steering, ends: Ends, gears: tuple[int, int], heading: float, middle: Motion, at: int
) -> int:
    """Complete a curve whose `middle` motion begins at `heading`."""
    yaw, radius, end_yaw, end_radius = ends
    gear = gear_after(ANY_GEAR, *middle)
    first = _cheaper_arc(steering, radius, heading - yaw, gears[0], gear)
    last_turn = 0.0 if math.isnan(end_yaw) else end_yaw - heading - middle[1]
    last = _cheaper_arc(steering, end_radius, last_turn, gear, gears[1])
    curve, cost, gear = steering.curves[at], 0.0, gears[0]
    for index, (length, turn) in enumerate((first, middle, last)):
        curve["motions"][index, 0], curve["motions"][index, 1] = length, turn
        next_gear = gear_after(gear, length, turn)
        cost += effort(steering, length, turn) + shift_cost(steering, gear, next_gear)
        gear = next_gear
    curve["cost"] = cost + shift_cost(steering, gear, gears[1])
    return at + 1


@inline
def _cheaper_arc(steering: Steering, radius: float, turn: float, before: int, after: int) -> Motion:
    """Of the two ways round a circle."""
    ahead, back = _arc(radius, turn, False), _arc(radius, turn, True)
    saving = effort(steering, *ahead) - effort(steering, *back)
    for gear in (before, after):
        saving += shift_cost(steering, gear, gear_after(gear, *ahead))
        saving -= shift_cost(steering, gear, gear_after(gear, *back))
    return back if saving > 0 else ahead


@inline
def _arc(radius: float, turn: float, backwards: bool) -> Motion:
    turn = wrapped(turn)
    if abs(turn) < NEGLIGIBLE:
        return 0.0, 0.0
    if (turn > 0) != ((radius >= 0) != backwards):
        turn -= math.copysign(math.tau, turn)
    return radius * turn, turn
