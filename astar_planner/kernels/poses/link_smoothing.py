"""Makes a table of links cheaper, and so straighter and farther from walls. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.kernels.poses.curves import ANY_GEAR, moved, shift_cost
from astar_planner.kernels.poses.driving import Driver
from astar_planner.kernels.poses.links import curve_cost, end_gear, join, set_start, start_of
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

GAIN = 1e-3  # cells; less is not worth a change
NUDGES = np.array([(0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0)], float)
MOST_REPEATS = 4


@kernel
def price(driver: Driver, links: Array) -> float:
    """Fill in the links' costs, and their poses from the first one's. Returns the total."""
    pose, total = start_of(links[0]), 0.0
    for index in range(len(links) - 1):
        link, motions = links[index], links[index]["motions"]
        set_start(link, pose)
        link["cost"] = curve_cost(driver, pose, motions, np.inf)
        total += _with_shifts(driver, links, index, 1) - _shift_into(driver, links, index)
        for motion in range(3):
            pose = moved(pose, motions[motion, 0], motions[motion, 1])
    return total


@kernel
def skip_links(driver: Driver, links: Array, best: Array, totals: Array, parents: Array) -> None:
    """The cheapest way through the links' poses, with new curves that span 1, 2, 4... links.

    For each pose: the `best` link into it, the total so far, and the pose that it comes from.
    """
    last, steering = len(links) - 1, driver.steering
    totals[0] = 0.0
    for end in range(1, last + 1):
        onward = end_gear(links[end], 0)
        begin, span = end - 1, 1
        best[end], parents[end] = links[begin], begin
        gear = _arrival(best, begin)
        totals[end] = totals[begin] + links[begin]["cost"]
        totals[end] += shift_cost(steering, gear, end_gear(links[begin], 0))
        while True:
            # Long spans begin and end on a sparser set of poses.
            begin = max(end - span, 0)
            if end % max(span // 2, 1) == 0 or end == last:
                gears = _arrival(best, begin), onward
                shift = shift_cost(steering, end_gear(best[end], 1), onward)
                limit = totals[end] + shift - totals[begin] + GAIN
                cost = join(
                    driver, start_of(links[begin]), start_of(links[end]), gears, limit, best[end]
                )
                if cost < np.inf:
                    cost -= shift_cost(steering, end_gear(best[end], 1), onward)
                    totals[end], parents[end] = totals[begin] + cost, begin
            if begin == 0:
                break
            span = (
                span + 1
                if span < 4
                else span + span // 2
                if span & (span - 1) == 0
                else span * 4 // 3
            )


@inline
def _arrival(best: Array, index: int) -> int:
    return end_gear(best[index], 1) if index else ANY_GEAR


@kernel
def nudge(driver: Driver, links: Array, reach: float, trial: Array) -> None:
    """Move each inner pose aside, round and along by about `reach`, while that saves cost."""
    for index in range(1, len(links) - 1):
        for way in range(len(NUDGES)):
            for _ in range(MOST_REPEATS):
                x, y, yaw = start_of(links[index])
                along, aside = NUDGES[way, 0] * reach, NUDGES[way, 1] * reach
                cos, sin = math.cos(yaw), math.sin(yaw)
                yaw += NUDGES[way, 2] * reach / driver.steering.easy_radius
                pose = x + along * cos - aside * sin, y + along * sin + aside * cos, yaw
                if not _reroute(driver, links, index, pose, trial):
                    break


@inline
def _reroute(driver: Driver, links: Array, index: int, pose: Pose, trial: Array) -> bool:
    """Lead the two links that meet at `index` through `pose`, if that is cheaper."""
    a, b = start_of(links[index - 1]), start_of(links[index + 1])
    before = end_gear(links[index - 2], 1) if index > 1 else ANY_GEAR
    limit = _with_shifts(driver, links, index - 1, 2) - GAIN
    least_rest = math.sqrt((b[0] - pose[0]) ** 2 + (b[1] - pose[1]) ** 2)
    limit -= join(driver, a, pose, (before, ANY_GEAR), limit - least_rest, trial[0])
    gears = end_gear(trial[0], 1), end_gear(links[index + 1], 0)
    if join(driver, pose, b, gears, limit, trial[1]) == np.inf:
        return False
    links[index - 1], links[index] = trial[0], trial[1]
    return True


@inline
def _with_shifts(driver: Driver, links: Array, first: int, count: int) -> float:
    """The cost of some links, with the gear changes before, between and after them."""
    total = _shift_into(driver, links, first)
    for index in range(first, first + count):
        total += links[index]["cost"] + _shift_into(driver, links, index + 1)
    return total


@inline
def _shift_into(driver: Driver, links: Array, index: int) -> float:
    if index == 0:
        return 0.0
    return shift_cost(driver.steering, end_gear(links[index - 1], 1), end_gear(links[index], 0))
