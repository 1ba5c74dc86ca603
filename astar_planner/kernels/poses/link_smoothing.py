"""Makes a table of links cheaper, and so straighter and farther from walls. In grid coordinates."""

import numpy as np

from astar_planner.kernels.collision.sweep import frame_of, to_map
from astar_planner.kernels.compiler import inline, kernel
from astar_planner.kernels.polyline import distance
from astar_planner.kernels.poses.links import (
    CHECKS,
    ONLY_QUOTES,
    first_gear,
    is_curve_clear,
    join,
    last_gear,
    quote_curve,
    set_start,
    start_of,
)
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.kernels.poses.motions import ANY_GEAR, motion_at, moved, shift_cost
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

GAIN = 1e-3  # cells; less is not worth a change
NUDGES = np.array([(0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0)], float)
MOST_SAVING = 0.1  # of a link, that a nudge is given credit for; more prices hopeless ones longer
MOST_REPEATS = 4  # of one nudge; more would gain what the next round gains anyway


@kernel
def price(checker: MotionChecker, links: Array) -> float:
    """Fill in the links' costs, and their poses from the first one's. Returns the total."""
    pose = start_of(links[0])
    total = 0.0
    for index in range(len(links) - 1):
        link = links[index]
        set_start(link, pose)
        cost, doubts = quote_curve(checker, pose, link["motions"], np.inf)
        link["cost"] = cost if is_curve_clear(checker, pose, link["motions"], doubts) else np.inf
        total += link["cost"] + _shift_into(checker, links, index + 1)
        for number in range(3):
            pose = moved(pose, motion_at(link["motions"], number))
    return total


@kernel
def skip_links(
    checker: MotionChecker, links: Array, best: Array, totals: Array, parents: Array
) -> None:
    """The cheapest way through the links' poses, with new curves that span 1, 2, 3, 4, 6... links.

    For each pose: the `best` link into it, the total so far, and the pose that it comes from.
    """
    rules = checker.rules
    last = len(links) - 1
    totals[0] = 0.0
    for end in range(1, last + 1):
        onward = first_gear(links[end])
        begin = end - 1
        best[end] = links[begin]
        parents[end] = begin
        totals[end] = totals[begin] + links[begin]["cost"]
        totals[end] += shift_cost(rules, _arrival(best, begin), first_gear(links[begin]))
        span = 1
        while True:
            begin = max(end - span, 0)
            # Long spans begin and end on a sparser set of poses.
            if end % max(span // 2, 1) == 0 or end == last:
                gears = _arrival(best, begin), onward
                to_beat = totals[end] + shift_cost(rules, last_gear(best[end]), onward)
                limit = to_beat - totals[begin] + GAIN
                a, b = start_of(links[begin]), start_of(links[end])
                cost = join(checker, a, b, gears, limit, best[end], CHECKS)
                if cost < np.inf:
                    cost -= shift_cost(rules, last_gear(best[end]), onward)
                    totals[end] = totals[begin] + cost
                    parents[end] = begin
            if begin == 0:
                break
            span = _next_span(span)


@inline
def _next_span(span: int) -> int:
    """Powers of two, and one and a half times each."""
    if span < 4:
        return span + 1
    is_power_of_two = span & (span - 1) == 0
    return span + span // 2 if is_power_of_two else span * 4 // 3


@inline
def _arrival(best: Array, index: int) -> int:
    return last_gear(best[index]) if index else ANY_GEAR


@kernel
def nudge(checker: MotionChecker, links: Array, reach: float, trial: Array) -> None:
    """Move each inner pose aside, round and along by about `reach`, while that saves cost."""
    for index in range(1, len(links) - 1):
        way_back = -1
        for way in range(len(NUDGES)):
            for _ in range(0 if way == way_back else MOST_REPEATS):
                pose = start_of(links[index])
                x, y = to_map(frame_of(pose), (NUDGES[way, 0] * reach, NUDGES[way, 1] * reach))
                yaw = pose[2] + NUDGES[way, 2] * reach / checker.rules.easy_radius
                if not _reroute(checker, links, index, (x, y, yaw), trial):
                    break
                way_back = way ^ 1


@inline
def _reroute(checker: MotionChecker, links: Array, index: int, pose: Pose, trial: Array) -> bool:
    """Lead the two links that meet at `index` through `pose`, if that is cheaper."""
    a, b = start_of(links[index - 1]), start_of(links[index + 1])
    before = last_gear(links[index - 2]) if index > 1 else ANY_GEAR
    limit = links[index - 1]["cost"] + links[index]["cost"] - GAIN
    for joint in range(index - 1, index + 2):
        limit += _shift_into(checker, links, joint)
    least_rest = max(distance(pose[:2], b[:2]), (1 - MOST_SAVING) * links[index]["cost"])
    limit -= join(checker, a, pose, (before, ANY_GEAR), limit - least_rest, trial[0], ONLY_QUOTES)
    gears = last_gear(trial[0]), first_gear(links[index + 1])
    if join(checker, pose, b, gears, limit, trial[1], ONLY_QUOTES) == np.inf:
        return False
    for link in trial:
        if not is_curve_clear(checker, start_of(link), link["motions"], link["doubts"]):
            return False
    links[index - 1] = trial[0]
    links[index] = trial[1]
    return True


@inline
def _shift_into(checker: MotionChecker, links: Array, index: int) -> float:
    if index == 0:
        return 0.0
    return shift_cost(checker.rules, last_gear(links[index - 1]), first_gear(links[index]))
