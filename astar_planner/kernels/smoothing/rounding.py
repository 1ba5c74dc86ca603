"""Arcs in place of corners, as far as they stay clear and cheap. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.compiler import kernel, subroutine
from astar_planner.kernels.polyline import Point, distance, interpolate, point_at, put, turn_at
from astar_planner.model.arrays import (
    GridPoints,
)

ARC_STEP = math.radians(9)
MOST_ARC_POINTS = 21
BUDGET = 0.007  # of the path's length: what all merges, or all arcs, may add to its cost
MERGE_SLACK = 0.3  # of the gap between two corners: what merging them may add
ARC_SLACK = 0.15  # of the length of the corner that an arc replaces: what the arc may add
# In order: the share of the full radius, and how far the corner moves outwards to make room for
# it, where 1 puts the arc through the old corner.
ARC_TRIES = ((1.0, 0.0), (0.7, 0.0), (0.45, 0.0), (0.45, 0.5), (0.35, 1.0), (0.2, 0.0), (0.1, 0.0))


@kernel
def merge_close_corners(checker: DiscChecker, corners: GridPoints, gap: float) -> int:
    """Replace two corners less than `gap` apart by one, in place, to leave room for an arc."""
    count, last, budget = 1, len(corners) - 1, _budget(corners)
    for index in range(1, last + 1):
        first, second = point_at(corners, count - 1), point_at(corners, index)
        at_start, at_goal = count == 1, index == last
        if distance(first, second) < gap and not (at_start and at_goal):
            before = first if at_start else point_at(corners, count - 2)
            after = second if at_goal else point_at(corners, index + 1)
            old_cost = _bend_cost(checker, before, first, second) + line_cost(
                checker, second, after
            )
            best, best_cost = first, np.inf
            for choice in range(1 if at_start or at_goal else 4):
                share = 0.0 if at_start else 1.0 if at_goal else choice / 2
                corner = interpolate(first, second, share)
                if choice == 3:
                    corner = _meeting_point(before, first, second, after, gap)
                cost = _bend_cost(checker, before, corner, after)
                if cost < best_cost and (at_start or distance(before, corner) > 1e-3):
                    best, best_cost = corner, cost
            if best_cost <= old_cost + min(budget, MERGE_SLACK * gap) < np.inf:
                budget -= best_cost - old_cost
                put(corners, count - 1, best)
                continue
        put(corners, count, second)
        count += 1
    return count


@subroutine
def _meeting_point(before: Point, first: Point, second: Point, after: Point, reach: float) -> Point:
    """Where the lines into `first` and out of `second` meet, if that is within `reach`."""
    out_x, out_y = after[0] - second[0], after[1] - second[1]
    across = (first[0] - before[0]) * out_y - (first[1] - before[1]) * out_x
    if abs(across) < 1e-9:
        return first
    share = ((second[0] - before[0]) * out_y - (second[1] - before[1]) * out_x) / across
    point = interpolate(before, first, share)
    return point if distance(point, first) < reach else first


@subroutine
def _bend_cost(checker: DiscChecker, a: Point, b: Point, c: Point) -> float:
    return line_cost(checker, a, b) + line_cost(checker, b, c)


@subroutine
def _budget(corners: GridPoints) -> float:
    length = 0.0
    for index in range(1, len(corners)):
        length += distance(point_at(corners, index - 1), point_at(corners, index))
    return BUDGET * length


@kernel
def round_corners(
    checker: DiscChecker, corners: GridPoints, radius: float, rounded: GridPoints
) -> int:
    """Replace each corner by the widest arc that fits. Returns the number of points."""
    budget, count = _budget(corners), 1
    put(rounded, 0, point_at(corners, 0))
    for index in range(1, len(corners) - 1):
        before, corner = point_at(rounded, count - 1), point_at(corners, index)
        after = point_at(corners, index + 1)
        share_ahead = 0.5 if index + 2 < len(corners) else 0.99  # the next corner needs room too
        added = 0
        for share, outwards in ARC_TRIES:
            bend = before, _moved_out(before, corner, after, share * radius, outwards), after
            added, extra = _draw_arc(checker, bend, share * radius, share_ahead, rounded[count:])
            if outwards:
                extra += _bend_cost(checker, *bend) - _bend_cost(checker, before, corner, after)
            span = distance(point_at(rounded, count), point_at(rounded, count + max(added - 1, 0)))
            if added and -np.inf < extra <= min(ARC_SLACK * span, budget):
                budget -= extra
                break
            added = 0
        if not added:
            put(rounded, count, corner)
        count += max(added, 1)
    put(rounded, count, point_at(corners, len(corners) - 1))
    return count + 1


@subroutine
def _moved_out(before: Point, corner: Point, after: Point, radius: float, outwards: float) -> Point:
    back = interpolate(corner, before, 1 / distance(corner, before))
    inside = interpolate(back, interpolate(corner, after, 1 / distance(corner, after)), 0.5)
    sine = distance(corner, inside)  # of half the turn
    if not 0.01 < sine < 0.9:
        return corner
    depth = radius * (1 / math.sqrt(1 - sine * sine) - 1)
    return interpolate(corner, inside, -outwards * depth / sine)


@subroutine
def _draw_arc(
    checker: DiscChecker,
    bend: tuple[Point, Point, Point],
    radius: float,
    share_ahead: float,
    arc: GridPoints,
) -> tuple[int, float]:
    """Write an arc tangent to both sides of a bend. Returns its point count and extra cost."""
    before, corner, after = bend
    sine, cosine = turn_at(before, corner, after)
    angle = math.atan2(sine, cosine)
    if not ARC_STEP / 3 < abs(angle) < math.pi - ARC_STEP:
        return 0, 0.0
    behind, ahead = distance(before, corner), distance(corner, after)
    setback = min(radius * math.tan(abs(angle) / 2), 0.99 * behind, share_ahead * ahead)
    entry, leave = (
        interpolate(corner, before, setback / behind),
        interpolate(corner, after, setback / ahead),
    )

    chords = max(math.ceil(abs(angle) / ARC_STEP), 2)
    turn = angle / chords
    chord = distance(entry, leave) * math.sin(turn / 2) / math.sin(angle / 2)
    heading = math.atan2(corner[1] - entry[1], corner[0] - entry[0]) + turn / 2
    put(arc, 0, entry)
    point, cost = entry, 0.0
    for index in range(1, chords + 1):
        following = point[0] + chord * math.cos(heading), point[1] + chord * math.sin(heading)
        if index == chords:
            following = leave
        cost += line_cost(checker, point, following)
        put(arc, index, following)
        point, heading = following, heading + turn
    return chords + 1, cost - _bend_cost(checker, entry, corner, leave)
