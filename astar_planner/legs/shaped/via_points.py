"""The heading at which a shaped robot passes a via point that has none. In grid coordinates.

Each leg is searched as if it could have the heading that suits it. Then the end of one and the
beginning of the other are bent to a heading that they share, which needs no more searches.
"""

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.polyline import wrapped
from astar_planner.kernels.poses.links import first_gear, last_gear
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.kernels.poses.motions import REVERSE, Motion, MotionRules, shift_cost
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends
from astar_planner.legs.shaped.driving import TRIAL_EFFORT, Drive, drive, drive_to
from astar_planner.legs.shaped.smoothing import JUMP_COSTS, Curves, recut, shortened, with_steering
from astar_planner.model.arrays import Array
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import Roots

SAME_HEADING = 1e-3  # radians; not worth another try
DEAR_BEND = 3.0  # easy radii of added cost; less searches again more often
BENT_WITHIN = 4.0  # easy radii of the via point; more judges a heading better, and takes longer


class Bend(NamedTuple):
    cost: float
    tail: Array  # of the links that lead to the via point
    head: Array  # of those that lead on


def through(query: Query, leg: Drive, target: Waypoint) -> tuple[Drive, Drive] | None:
    """The `leg`, and the one from its end to the `target`. None if no other heading helps."""
    search = query.world.pose_search
    checker = search.checker
    x, y, arrival = leg.last_pose
    headings = ends.exactly_at(search, (x, y, ANY_HEADING))
    onward = drive_to(query, Roots.at(np.vstack([leg.last_pose, headings.poses])), target)
    if not isinstance(onward, Drive):
        return None

    kept = len(leg.links) - _count_nearby(checker, leg.links[::-1])
    taken = _count_nearby(checker, onward.links)
    tail = recut(checker, leg.links[kept:], _cut_evenly)
    head = recut(checker, onward.links[:taken], _cut_evenly)
    departure = head["pose"].item(0, 2)
    halfway = arrival + wrapped(departure - arrival) / 2
    bend = _round_the_bend(leg.links, onward.links)
    yaws = [arrival, departure, halfway, bend, _round_the_bend(tail, head)]
    if query.world.settings.allow_reversing:
        yaws.append(bend + math.pi)
    best = _bent(checker, tail, head, _best_of(_distinct(yaws), search, tail, head))
    pairs = []
    if best.cost < math.inf:
        into = np.concatenate([leg.links[:kept], best.tail])
        out = np.concatenate([best.head[:-1], onward.links[taken - 1 :]])
        pairs.append((leg._replace(links=into), onward._replace(links=out)))
        if best.cost < _cost(checker, tail, head) + DEAR_BEND * checker.rules.easy_radius:
            return pairs[0]

    # Another way round may suit the other leg better.
    start, via = (Roots.at(each.links["pose"][:1].copy()) for each in (leg, onward))
    if isinstance(other := drive(query, start, via, effort=TRIAL_EFFORT), Drive):
        pairs.append((leg._replace(links=other.links), onward))
    if isinstance(other := drive_to(query, leg.end, target, TRIAL_EFFORT), Drive):
        pairs.append((leg.with_its_heading_fixed(), other))
    return min(pairs, key=lambda pair: _rank(checker, pair), default=None)


def _best_of(yaws: list[float], search: PoseSearch, tail: Array, head: Array) -> float:
    """Judged with the turns of the finished path, which need more room than plain arcs."""
    checker = search.checker
    if rules := search.model.steerable:
        checker = with_steering(checker, rules, JUMP_COSTS[0])
        tail, head = (recut(checker, each, _cut_evenly) for each in (tail, head))
    return min(yaws, key=lambda yaw: _bent(checker, tail, head, yaw).cost)


def _rank(checker: MotionChecker, pair: tuple[Drive, Drive]) -> tuple[bool, float]:
    """By about what they will cost when smooth. To move the next stop is the last resort."""
    parts = [shortened(checker, recut(checker, each.links, _cut_evenly)) for each in pair]
    return pair[1].is_moved, _cost(checker, *parts)


def _cost(checker: MotionChecker, tail: Array, head: Array) -> float:
    links = [*tail[:-1], *head[:-1]]
    shifts = (shift_cost(checker.rules, last_gear(a), first_gear(b)) for a, b in pairwise(links))
    return sum(link["cost"] for link in links) + sum(shifts)


def _count_nearby(checker: MotionChecker, links: Array) -> int:
    """Up to the first pose that is far from the first of all."""
    gaps = np.hypot(*(links["pose"][:, :2] - links["pose"][0, :2]).T)
    far = np.flatnonzero(gaps > BENT_WITHIN * checker.rules.easy_radius)
    return far.item(0) + 1 if len(far) else len(links)


def _cut_evenly(motions: list[Motion], rules: MotionRules) -> Curves:
    curves: Curves = [[]]
    for motion in motions:
        count = min(math.ceil(abs(motion.length) / (2 * rules.easy_radius)), 3)
        if count > 1:
            curves += [[Motion(*(value / count for value in motion))]] * count + [[]]
        elif len(curves[-1]) < 3:
            curves[-1].append(motion)
        else:
            curves.append([motion])
    return [curve for curve in curves if curve] or [[]]


def _bent(checker: MotionChecker, tail: Array, head: Array, yaw: float) -> Bend:
    tail = _turned(checker, tail, -1, yaw)
    head = _turned(checker, head, 0, yaw)
    return Bend(_cost(checker, tail, head), tail, head)


def _turned(checker: MotionChecker, links: Array, end: int, yaw: float) -> Array:
    """With that yaw at their first pose, or at their last. A link costs inf if there is no way."""
    links = links.copy()
    had = links["pose"][0, 2] + (links["motions"][:-1, :, 1].sum() if end else 0.0)
    links["pose"][end, 2] = yaw
    if abs(wrapped(yaw - had)) > 1e-9:
        links["cost"][:-1][end] = math.inf
    return shortened(checker, links)


def _distinct(yaws: list[float]) -> list[float]:
    return [
        yaw
        for index, yaw in enumerate(yaws)
        if all(abs(wrapped(yaw - other)) > SAME_HEADING for other in yaws[:index])
    ]


def _round_the_bend(tail: Array, head: Array) -> float:
    """The heading where they meet, along the circle through their other ends."""
    before, via, after = (complex(*link["pose"][:2]) for link in (tail[0], head[0], head[-1]))
    along = (via - before) * (after - via) * (after - before).conjugate()
    return cmath.phase(along) + math.pi * (last_gear(tail[-2]) == REVERSE)
