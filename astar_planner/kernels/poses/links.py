"""A path as a table of links: each is a pose, and a curve from there to the next link's pose.

The last link has only a pose, whose yaw is NaN if any heading will do. In grid coordinates.
"""

import numpy as np

from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.kernels.polyline import distance
from astar_planner.kernels.poses.curves import Gears, list_curves
from astar_planner.kernels.poses.motion_checks import MotionChecker, is_clear, quote, step_count
from astar_planner.kernels.poses.motions import (
    ANY_GEAR,
    UNSEEN,
    effort,
    gear_after,
    is_still,
    joining_cost,
    motion_at,
    moved,
    part_way,
    put_motion,
    shift_cost,
    travel_of,
)
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose

CURVES_TRIED = 3  # the cheapest on open floor; more find a few more joins, and slow every one
CHECKS, ONLY_QUOTES = np.True_, np.False_  # a plain bool would compile `join` once for each
LINK = np.dtype(
    [("pose", "f8", 3), ("motions", "f8", (3, 4)), ("cost", "f8"), ("doubts", "i8")], align=True
)


@inline
def start_of(link: Array) -> Pose:
    return link["pose"][0], link["pose"][1], link["pose"][2]


@inline
def set_start(link: Array, pose: Pose) -> None:
    link["pose"][0], link["pose"][1], link["pose"][2] = pose


@subroutine
def first_gear(link: Array) -> int:
    gear = ANY_GEAR
    for index in (2, 1, 0):
        gear = gear_after(gear, motion_at(link["motions"], index))
    return gear


@subroutine
def last_gear(link: Array) -> int:
    gear = ANY_GEAR
    for index in range(3):
        gear = gear_after(gear, motion_at(link["motions"], index))
    return gear


@subroutine
def quote_curve(
    checker: MotionChecker, pose: Pose, motions: Array, limit: float
) -> tuple[float, int]:
    """As `quote`, with the gear changes within the curve, and a bit for each motion in doubt."""
    rules = checker.rules
    total = 0.0  # at first on open floor, so that a curve which is too dear is given up early
    gear = ANY_GEAR
    for index in range(3):
        motion = motion_at(motions, index)
        total += effort(rules, motion) + joining_cost(rules, gear, motion)
        gear = gear_after(gear, motion)
    doubts = 0
    for index in range(3):
        motion = motion_at(motions, index)
        if not is_still(motion):
            total -= effort(rules, motion)
            cost, is_plain = quote(checker, pose, motion, limit - total)
            total += cost
            if total == np.inf:
                break
            doubts |= 0 if is_plain else 1 << index
            pose = moved(pose, motion)
    return total, doubts


@subroutine
def is_curve_clear(checker: MotionChecker, pose: Pose, motions: Array, doubts: int) -> bool:
    for index in range(3):
        if not doubts >> index:
            break
        motion = motion_at(motions, index)
        if doubts >> index & 1 and not is_clear(checker, pose, motion):
            return False
        pose = moved(pose, motion)
    return True


@subroutine
def join(
    checker: MotionChecker,
    a: Pose,
    b: Pose,
    gears: Gears,
    limit: float,
    link: Array,
    checks: np.bool_,
) -> float:
    """Put a curve from `a` to `b` into `link`, if one costs less than `limit`.

    Returns its cost with the changes from and to the two `gears`, or inf. A join that `checks`
    finds a clear curve. Any other only quotes the likeliest, and leaves its doubts in the link.
    """
    if not distance(a[:2], b[:2]) < limit:
        return np.inf
    rules = checker.rules
    count = list_curves(rules, a, b, gears, limit)
    tried = -1.0
    for _ in range(CURVES_TRIED if checks else 1):
        best = _cheapest_between(rules.curves[:count], tried + 1e-6, limit)
        if best < 0:
            break
        curve = rules.curves[best]
        tried = curve["cost"]
        shifts = shift_cost(rules, gears[0], first_gear(curve))
        shifts += shift_cost(rules, last_gear(curve), gears[1])
        cost, doubts = quote_curve(checker, a, curve["motions"], limit - shifts)
        if cost < np.inf and (not checks or is_curve_clear(checker, a, curve["motions"], doubts)):
            link["doubts"] = doubts
            set_start(link, a)
            link["cost"] = cost
            for index in range(3):
                put_motion(link["motions"], index, motion_at(curve["motions"], index))
            return cost + shifts
    return np.inf


@inline
def _cheapest_between(curves: Array, above: float, below: float) -> int:
    best = -1
    for index in range(len(curves)):
        if above < curves[index]["cost"] < below:
            best = index
            below = curves[index]["cost"]
    return best


@kernel
def lay_poses(links: Array, step: float, poses: GridPoses) -> int:
    """Write the poses after the first, as far as they fit. Returns how many there are."""
    count = 0
    for link in links[:-1]:
        start = start_of(link)
        for index in range(3):
            motion = motion_at(link["motions"], index)
            end = moved(start, motion)
            is_seen = (travel_of(motion) or 10 * abs(motion.turn)) > UNSEEN
            steps = step_count(step, motion) if is_seen else 0
            if count + steps <= len(poses):
                for number in range(steps):
                    pose = part_way(start, end, motion, (number + 1) / steps)
                    row = count + number
                    poses[row, 0], poses[row, 1], poses[row, 2] = pose
            start = end
            count += steps
    return count
