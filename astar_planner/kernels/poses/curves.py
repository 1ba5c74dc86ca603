"""The curves of three motions that join two poses on open floor. Lengths are in cells.

They are Dubins' and, in reverse, the like words of Reeds and Shepp. Where steering takes time,
their turns are Fraichard and Scheuer's: clothoid, arc and clothoid. Such a turn has the ends of an
arc with a short straight before and after it, so the same tangents serve.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, subroutine
from astar_planner.kernels.polyline import distance, wrapped
from astar_planner.kernels.poses.motions import (
    ANY_GEAR,
    Motion,
    MotionRules,
    arc,
    chord_share,
    clothoid_end,
    effort,
    gear_after,
    joining_cost,
    put_motion,
    shift_cost,
)
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

NEGLIGIBLE = 1e-8  # cells or radians
MOST_CURVES_PER_TURNING = 72

Gears = tuple[int, int]  # before a curve, and after it


class Circle(NamedTuple):
    """One that a robot turns round, at an end of a curve."""

    x: float
    y: float
    radius: float  # positive if the centre is to the robot's left
    lead: float  # negative in reverse. If 0, either gear will do.
    yaw: float  # at that end


@subroutine
def list_curves(rules: MotionRules, a: Pose, b: Pose, gears: Gears, limit: float) -> int:
    """Fill `rules.curves` with ways from `a` to `b`, and return how many there are.

    If the yaw of `b` is NaN, any heading will do. Those that cost over `limit` may be left out.
    """
    ends_freely = math.isnan(b[2])
    a_facing = math.cos(a[2]), math.sin(a[2])
    b_facing = (0.0, 0.0) if ends_freely else (math.cos(b[2]), math.sin(b[2]))
    count = _slides(rules, a, b, gears) if rules.sideways_penalty < np.inf else 0
    for turning in rules.turnings:
        if distance(a[:2], b[:2]) > turning["reach"]:
            continue
        choices = (2 if turning["radius"] else 1) * _gear_choices(rules, turning)
        for first_choice in range(choices):
            first = _circle(turning, first_choice, a, a_facing, 1.0)
            for last_choice in range(1 if ends_freely else choices):
                last = _circle(turning, last_choice, b, b_facing, -1.0)
                if ends_freely:
                    last = Circle(b[0], b[1], 0.0, 0.0, b[2])
                count = _between_circles(rules, turning, first, last, gears, limit, count)
    return count


@inline
def _gear_choices(rules: MotionRules, turning: Array) -> int:
    """A turn with no lead has the same circle in both gears."""
    return 2 if turning["lead"] and rules.reverse_penalty < np.inf else 1


@inline
def _circle(
    turning: Array, choice: int, pose: Pose, facing: tuple[float, float], onwards: float
) -> Circle:
    """`onwards` is 1 for the circle that a curve begins on, and -1 for the one that it ends on."""
    radius = float(turning["radius"]) * (-1.0 if choice & 1 else 1.0)
    lead = float(turning["lead"]) * (-1.0 if choice & 2 else 1.0)
    x = pose[0] + onwards * lead * facing[0] - radius * facing[1]
    y = pose[1] + onwards * lead * facing[1] + radius * facing[0]
    return Circle(x, y, radius, lead, pose[2])


@subroutine
def _between_circles(
    rules: MotionRules,
    turning: Array,
    first: Circle,
    last: Circle,
    gears: Gears,
    limit: float,
    count: int,
) -> int:
    gap = distance((first.x, first.y), (last.x, last.y))
    if gap <= NEGLIGIBLE and first.radius == last.radius and first.lead == last.lead:
        turn = _turn(rules, turning, first.radius, first.lead, last.yaw - first.yaw, gears)
        return _add(rules, (turn, arc(0.0, 0.0), arc(0.0, 0.0)), gears, count)
    bearing = math.atan2(last.y - first.y, last.x - first.x) if gap > NEGLIGIBLE else first.yaw

    # Along the two tangents that suit the circles' sides.
    offset = first.radius - last.radius
    if gap >= abs(offset) - NEGLIGIBLE:
        tangent = math.sqrt(gap**2 - offset**2) if gap > abs(offset) + NEGLIGIBLE / 100 else 0.0
        slant = math.atan2(offset, tangent) if offset else 0.0
        for backwards in range(2 if rules.reverse_penalty < np.inf else 1):
            heading = bearing + (math.pi - slant if backwards else slant)
            length = (-tangent if backwards else tangent) - first.lead - last.lead
            straight = arc(length if abs(length) > NEGLIGIBLE else 0.0, 0.0)
            count = _add_through(
                rules, turning, first, heading, straight, last, gears, limit, count
            )

    # Round a third circle, on the other side.
    is_close = NEGLIGIBLE < gap < 4 * (turning["radius"] + turning["lead"])
    if first.radius and first.radius == last.radius and is_close:
        across = 2 * first.radius
        for choice in range(4 if rules.reverse_penalty < np.inf else 2):
            backwards = choice >= 2
            lead = -turning["lead"] if backwards else turning["lead"]
            from_first = math.sqrt((first.lead + lead) ** 2 + across**2)
            to_last = math.sqrt((last.lead + lead) ** 2 + across**2)
            cosine = (from_first**2 + gap**2 - to_last**2) / (2 * from_first * gap)
            if abs(cosine) >= 1:
                continue
            spread = -math.acos(cosine) if choice & 1 else math.acos(cosine)
            onward = math.atan2(-from_first * math.sin(spread), gap - from_first * cosine)
            heading = bearing + spread + math.atan2(across, first.lead + lead)
            leaving = bearing + onward - math.atan2(across, last.lead + lead)
            middle = _turn_in_gear(turning, -first.radius, leaving - heading, backwards)
            count = _add_through(rules, turning, first, heading, middle, last, gears, limit, count)
    return count


@subroutine
def _slides(rules: MotionRules, a: Pose, b: Pose, gears: Gears) -> int:
    """A holonomic base turns as it goes, before it goes or afterwards."""
    turn = 0.0 if math.isnan(b[2]) else wrapped(b[2] - a[2])
    turn = turn if abs(turn) > NEGLIGIBLE else 0.0
    count = 0
    for choice in range(3 if turn else 1):
        before = turn if choice == 1 else 0.0
        after = turn if choice == 2 else 0.0
        during = turn - before - after
        heading = a[2] + before + during / 2
        dx = (b[0] - a[0]) / chord_share(during)
        dy = (b[1] - a[1]) / chord_share(during)
        ahead = dx * math.cos(heading) + dy * math.sin(heading)
        left = dy * math.cos(heading) - dx * math.sin(heading)
        ahead = ahead if abs(ahead) > NEGLIGIBLE else 0.0
        left = left if abs(left) > NEGLIGIBLE else 0.0
        motions = arc(0.0, before), Motion(ahead, during, left, 0.0), arc(0.0, after)
        count = _add(rules, motions, gears, count)
    return count


@subroutine
def _add_through(
    rules: MotionRules,
    turning: Array,
    first: Circle,
    heading: float,
    middle: Motion,
    last: Circle,
    gears: Gears,
    limit: float,
    count: int,
) -> int:
    """Complete a curve whose `middle` motion begins at `heading`."""
    spent = effort(rules, middle)
    if spent >= limit:
        return count
    gear = gear_after(ANY_GEAR, middle)
    opening = _turn(rules, turning, first.radius, first.lead, heading - first.yaw, (gears[0], gear))
    if spent + effort(rules, opening) >= limit:
        return count
    closing = arc(0.0, 0.0)
    if not math.isnan(last.yaw):
        turn = last.yaw - heading - middle.turn
        closing = _turn(rules, turning, last.radius, last.lead, turn, (gear, gears[1]))
    return _add(rules, (opening, middle, closing), gears, count)


@subroutine
def _add(rules: MotionRules, motions: tuple[Motion, Motion, Motion], gears: Gears, at: int) -> int:
    curve = rules.curves[at]
    gear = gears[0]
    cost = 0.0
    stroke = 0.0 if gear == ANY_GEAR else np.inf  # the one before may have been long
    has_cusp = False
    for index in range(3):
        motion = motions[index]
        put_motion(curve["motions"], index, motion)
        cost += effort(rules, motion) + joining_cost(rules, gear, motion)
        next_gear = gear_after(gear, motion)
        if gear != ANY_GEAR and next_gear != gear:
            if stroke < rules.shortest_stroke:
                return at
            stroke = 0.0
            has_cusp = True
        stroke += abs(motion.length)
        gear = next_gear
    if has_cusp and gear != gears[1] and stroke < rules.shortest_stroke:
        return at
    curve["cost"] = cost + shift_cost(rules, gear, gears[1])
    return at + 1


@subroutine
def _turn(
    rules: MotionRules, turning: Array, radius: float, lead: float, turn: float, gears: Gears
) -> Motion:
    """In the gear that its lead gives, or else the cheaper way round the circle."""
    ahead = _turn_in_gear(turning, radius, turn, lead < 0)
    if lead or (radius and rules.reverse_penalty == np.inf):
        return ahead
    rest = ahead.turn - math.copysign(math.tau, ahead.turn)
    back = arc(radius * rest, rest)
    saving = effort(rules, ahead) - effort(rules, back)
    for gear in gears:
        saving += shift_cost(rules, gear, gear_after(gear, ahead))
        saving -= shift_cost(rules, gear, gear_after(gear, back))
    return back if saving > 0 else ahead


@subroutine
def _turn_in_gear(turning: Array, radius: float, turn: float, backwards: bool) -> Motion:
    gear = -1.0 if backwards else 1.0
    turn = wrapped(turn)
    if abs(turn) < NEGLIGIBLE:
        return arc(gear * 2 * turning["lead"], 0.0)
    if (turn > 0) != ((radius >= 0) != backwards):
        turn -= math.copysign(math.tau, turn)
    if not turning["lead"]:
        return arc(radius * turn, turn)
    if abs(turn) >= turning["curvature"] * turning["ramp"]:
        length = abs(turn) / turning["curvature"] + turning["ramp"]
        return Motion(gear * length, turn, 0.0, float(turning["ramp"]))
    # Too slight a turn for the steering to get there: two gentler clothoids, with the same ends.
    cos = math.cos(turn / 2)
    sin = abs(math.sin(turn / 2))
    ahead, left = clothoid_end(abs(turn) / 2)
    ramp = (turning["lead"] * cos + turning["radius"] * sin) / (ahead * cos + left * sin)
    return Motion(gear * 2 * ramp, turn, 0.0, ramp)
