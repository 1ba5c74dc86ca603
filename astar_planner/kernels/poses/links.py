"""A path as a table of links: each is a pose, and a curve from there to the next link's pose.

The last link has only a pose, whose yaw is NaN if any heading will do. In grid coordinates.
"""

import math

import numpy as np

from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.kernels.poses.curves import (
    ANY_GEAR,
    UNSEEN,
    effort,
    gear_after,
    is_still,
    list_curves,
    moved,
    shift_cost,
)
from astar_planner.kernels.poses.driving import Driver, motion_cost, step_count
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose

CURVES_TRIED = 3
LINK = np.dtype([("pose", "f8", 3), ("motions", "f8", (3, 2)), ("cost", "f8")], align=True)


@inline
def start_of(link: Array) -> Pose:
    return link["pose"][0], link["pose"][1], link["pose"][2]


@inline
def set_start(link: Array, pose: Pose) -> None:
    link["pose"][0], link["pose"][1], link["pose"][2] = pose


@inline
def end_gear(link: Array, end: int) -> int:
    """The gear that a link begins in, for `end` 0, or ends in, for `end` 1."""
    gear, motions = ANY_GEAR, link["motions"]
    for count in range(3):
        index = count if end else 2 - count
        gear = gear_after(gear, motions[index, 0], motions[index, 1])
    return gear


@subroutine
def curve_cost(driver: Driver, pose: Pose, motions: Array, limit: float) -> float:
    """With the gear changes within the curve. Inf if it is not clear or costs more than `limit`."""
    total, gear = 0.0, ANY_GEAR
    for index in range(3):
        total += effort(driver.steering, motions[index, 0], motions[index, 1])
    for index in range(3):
        length, turn = motions[index, 0], motions[index, 1]
        if not is_still(length, turn):
            next_gear = gear_after(gear, length, turn)
            total += shift_cost(driver.steering, gear, next_gear) - effort(
                driver.steering, length, turn
            )
            total += motion_cost(driver, pose, length, turn, limit - total)
            if total == np.inf:
                break
            pose, gear = moved(pose, length, turn), next_gear
    return total


@subroutine
def join(
    driver: Driver, a: Pose, b: Pose, gears: tuple[int, int], limit: float, link: Array
) -> float:
    """Put a clear curve from `a` to `b` into `link`, if one costs less than `limit`.

    Returns its cost with the changes from and to the two `gears`, or inf.
    """
    steering = driver.steering
    if not math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2) < limit:
        return np.inf
    count, curves, tried = list_curves(steering, a, b, gears), steering.curves, -1.0
    for _ in range(CURVES_TRIED):
        best, least = -1, limit
        for index in range(count):
            if tried + 1e-6 < curves[index]["cost"] < least:
                best, least = index, curves[index]["cost"]
        if best < 0:
            break
        curve, tried = curves[best], least
        shifts = shift_cost(steering, gears[0], end_gear(curve, 0))
        shifts += shift_cost(steering, end_gear(curve, 1), gears[1])
        cost = curve_cost(driver, a, curve["motions"], limit - shifts)
        if cost < np.inf:
            set_start(link, a)
            link["cost"] = cost
            for index in range(3):
                link["motions"][index, 0] = curve["motions"][index, 0]
                link["motions"][index, 1] = curve["motions"][index, 1]
            return cost + shifts
    return np.inf


@kernel
def lay_poses(links: Array, step: float, poses: GridPoses) -> int:
    """Write the poses after the first, as far as they fit. Returns how many there are."""
    count = 0
    for link in links[:-1]:
        pose = start_of(link)
        for index in range(3):
            length, turn = link["motions"][index, 0], link["motions"][index, 1]
            steps = step_count(step, length, turn) if abs(length or 10 * turn) > UNSEEN else 0
            for number in range(1, steps + 1 if count + steps <= len(poses) else 0):
                row = count + number - 1
                share = number / steps
                poses[row, 0], poses[row, 1], poses[row, 2] = moved(
                    pose, length * share, turn * share
                )
            pose, count = moved(pose, length, turn), count + steps
    return count
