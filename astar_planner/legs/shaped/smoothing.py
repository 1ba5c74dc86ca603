"""From the links that a search over poses found, to the poses of a good driver's path."""

import math
from collections.abc import Callable

import numpy as np

from astar_planner.kernels.poses.link_smoothing import nudge, price, skip_links
from astar_planner.kernels.poses.links import LINK, lay_poses
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.kernels.poses.motions import UNSEEN, Motion, MotionRules, arc
from astar_planner.legs.leg import check_pose_count
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.deadline import Deadline
from astar_planner.search.poses.search import PoseSearch

MOST_ROUNDS = 4  # of nudges; later ones gain under a percent
WORTH_ANOTHER_ROUND = 0.015  # of the cost
# In easy turning radii.
NUDGES, LAST_NUDGES = (0.6, 0.2, 0.06), (0.15, 0.04)  # more sizes smooth better, and take longer
LONG_STRAIGHT = 3.0  # a longer one gets a pose in its middle, so that it can bend
SETTLING = 2.0  # after a turn has moved, the path needs about this far to get back in line
# What one turn without clothoids costs. A short way to do without is looked for before a long one.
JUMP_COSTS = (1.0, 20.0)

STILL = arc(0.0, 0.0)
Curves = list[list[Motion]]


def smoothed(search: PoseSearch, links: Array, deadline: Deadline) -> Array:
    """Clear links between the same ends."""
    checker = search.checker
    if price(checker, links) == math.inf:  # only if rounding has moved a pose that had no room
        return links
    links = shortened(checker, links)
    if steerable := search.model.steerable:
        links = _nudged(checker, recut(checker, links, _cut_in_bends), NUDGES)
        return _made_steerable(checker, steerable, links, deadline)
    cost = price(checker, links)
    for _ in range(MOST_ROUNDS):
        deadline.check()
        links = _nudged(checker, recut(checker, links, _cut_in_bends), NUDGES)
        cost_before = cost
        cost = price(checker, links)
        if not cost_before - cost > WORTH_ANOTHER_ROUND * cost:
            break
    return _nudged(checker, recut(checker, links, _cut_in_bends), LAST_NUDGES)


def pose_count(checker: MotionChecker, links: Array) -> int:
    return lay_poses(links, checker.step, np.empty((0, 3))) + 1


def poses_along(checker: MotionChecker, links: Array) -> GridPoses:
    count = pose_count(checker, links)
    check_pose_count(count)
    poses = np.empty((count, 3))
    poses[0] = links["pose"][0]
    lay_poses(links, checker.step, poses[1:])
    return poses


def links_of_arc(start: Pose, length: float, turn: float) -> Array:
    links = np.zeros(2, LINK)
    links["pose"][0] = start
    links["motions"][0, 0] = arc(length, turn)
    return links


def poses_of_arc(checker: MotionChecker, start: Pose, length: float, turn: float) -> GridPoses:
    return poses_along(checker, links_of_arc(start, length, turn))


def with_steering(checker: MotionChecker, rules: MotionRules, jump_cost: float) -> MotionChecker:
    return checker._replace(rules=rules._replace(jump_cost=jump_cost * rules.easy_radius))


def _made_steerable(
    checker: MotionChecker, rules: MotionRules, links: Array, deadline: Deadline
) -> Array:
    """With clothoids into and out of each turn that has room for them."""
    fallback = None
    for jump_cost in JUMP_COSTS:
        deadline.check()
        checker = with_steering(checker, rules, jump_cost)
        links = shortened(checker, recut(checker, links, _cut_beside_bends))
        links = _nudged(checker, links, NUDGES[1:2] if _is_steerable(links) else NUDGES)
        if _is_steerable(links):
            return links
        fallback = links if fallback is None else fallback
    assert fallback is not None
    return fallback


def _is_steerable(links: Array) -> bool:
    _, turns, _, ramps = links["motions"].reshape(-1, 4).T
    return bool(ramps[abs(turns) > UNSEEN].all())


def _nudged(checker: MotionChecker, links: Array, reaches: tuple[float, ...]) -> Array:
    trial = np.zeros(2, LINK)
    for reach in reaches:
        nudge(checker, links, reach * checker.rules.easy_radius, trial)
    return shortened(checker, links)


def shortened(checker: MotionChecker, links: Array) -> Array:
    """Priced links by the cheapest way through some of their poses."""
    best = np.zeros(len(links), LINK)
    parents = np.zeros(len(links), np.int64)
    skip_links(checker, links, best, np.empty(len(links)), parents)
    kept = [len(links) - 1]
    while kept[-1]:
        kept.append(parents.item(kept[-1]))
    best[0] = links[-1]
    return best[kept[-2::-1] + kept[-1:]]


def recut(
    checker: MotionChecker, links: Array, cut: Callable[[list[Motion], MotionRules], Curves]
) -> Array:
    """The same path, priced, with its poses where `cut` puts them."""
    curves = cut(_merged(links["motions"].reshape(-1, 4).tolist()), checker.rules)
    cut_up = np.zeros(len(curves) + 1, LINK)
    cut_up["motions"][:-1] = [curve + [STILL] * (3 - len(curve)) for curve in curves]
    cut_up["pose"][[0, -1]] = links["pose"][[0, -1]]
    if price(checker, cut_up) < math.inf:
        return cut_up
    links = links.copy()  # its steps fell a little differently
    price(checker, links)
    return links


def _cut_in_bends(motions: list[Motion], rules: MotionRules) -> Curves:
    """Where a nudge tells most: in the middle of each turn and long straight, and at cusps."""
    curves: Curves = [[]]
    for index, motion in enumerate(motions):
        lengths = [each.length for each in motions[max(index - 1, 0) : index + 2]]
        is_after_cusp = index > 0 and lengths[0] * motion.length < 0
        if len(curves[-1]) == 3 or is_after_cusp:
            curves.append([])
        if motion.turn:
            is_cut = len(lengths) == 3 and min(lengths) * max(lengths) >= 0
        else:
            is_cut = math.hypot(motion.length, motion.sideways) > LONG_STRAIGHT * rules.easy_radius
        if is_cut:
            half = Motion(motion.length / 2, motion.turn / 2, motion.sideways / 2, 0.0)
            curves[-1].append(half)
            curves.append([half])
        else:
            curves[-1].append(motion)
    return curves


def _cut_beside_bends(motions: list[Motion], rules: MotionRules) -> Curves:
    """Where the wheels could be straight: a lead before and after each turn, and further off."""
    lead = rules.turnings["lead"].item(0)
    curves: Curves = [[]]
    for motion in motions:
        if motion.turn:
            if any(each.turn for each in curves[-1]):
                curves.append([])
            curves[-1].append(motion)
            continue
        length = abs(motion.length)
        gaps = [gap for gap in (lead, lead + SETTLING * rules.easy_radius) if 2 * gap < length]
        cuts = [*gaps, *(length - gap for gap in reversed(gaps))] or [length / 2]
        pieces = np.diff([0, *cuts, length]) * math.copysign(1, motion.length)
        if len(curves[-1]) == 3 or (curves[-1] and curves[-1][-1].length * motion.length < 0):
            curves.append([])
        curves[-1].append(arc(pieces[0], 0.0))
        curves += [[arc(piece, 0.0)] for piece in pieces[1:]]
    return curves


def _merged(motions: list[list[float]]) -> list[Motion]:
    """Without still motions, and with one for each stretch that goes on in the same way."""
    merged: list[Motion] = []
    for motion in (Motion(*values) for values in motions if any(values)):
        if merged and _goes_on(merged[-1], motion):
            last = merged.pop()
            motion = arc(last.length + motion.length, last.turn + motion.turn)._replace(
                sideways=last.sideways + motion.sideways
            )
        merged.append(motion)
    return merged


def _goes_on(one: Motion, other: Motion) -> bool:
    """Whether the other is the same motion, for a longer or a shorter time."""
    if one.ramp or other.ramp:
        return False
    sizes = math.hypot(*one), math.hypot(*other)
    return all(abs(a / sizes[0] - b / sizes[1]) < 1e-9 for a, b in zip(one, other, strict=True))
