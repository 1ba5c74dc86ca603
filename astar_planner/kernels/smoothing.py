"""Straighter and rounder polylines that stay clear and cost no more. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.compiler import Array, inline, kernel, subroutine
from astar_planner.kernels.distance import Point, between, distance, point_at
from astar_planner.kernels.sight import Terrain, line_cost

SAMPLE_SPACING = 2.0  # cells between the places where a shortcut may begin or end
SPENDABLE_SAVING = 0.25  # of the length that a shortcut saves, this much may go on nearer walls
SHORTCUT_SLACK = 1.002
ARC_STEP = math.radians(9)
MOST_ARC_POINTS = 21
ARC_SLACK = 1.2  # of the cost of the corner that an arc replaces
TOTAL_ARC_SLACK = 0.01  # of the whole path's cost
ARC_TRIES = 6


@inline
def put(points: Array, index: int, point: Point) -> None:
    points[index, 0], points[index, 1] = point


@kernel
def keep_turns(points: Array) -> int:
    """Drop repeated points and those on a straight stretch, in place. Returns how many remain."""
    count = 1
    for index in range(1, len(points)):
        last, point = point_at(points, count - 1), point_at(points, index)
        if distance(last, point) < 1e-7:
            continue
        if count > 1:
            before = point_at(points, count - 2)
            sine, cosine = _turn(before, last, point)
            count -= abs(sine) < 1e-12 * cosine
        put(points, count, point)
        count += 1
    return count


@kernel
def pull_taut(terrain: Terrain, corners: Array, samples: Array, pulled: Array) -> int:
    """Take the longest worthwhile shortcut, again and again, from the last corner to the first.

    So `pulled` gets the result reversed, and a second call pulls from the other end.
    `samples` is scratch for x, y, length so far and cost so far. Returns the number of corners.
    """
    end = _sample_backwards(terrain, corners, samples) - 1
    anchor, count = 0, 1
    put(pulled, 0, point_at(samples, 0))
    while anchor < end:
        # Double the reach until a shortcut fails, then bisect.
        good, bad, reach = anchor + 1, end + 1, 8
        while good + 1 < bad:
            trial = min(anchor + reach, end) if bad > end else (good + bad) >> 1
            if _is_shortcut(terrain, samples, anchor, trial):
                good, reach = trial, 2 * reach
            else:
                bad = trial
        anchor = good
        put(pulled, count, point_at(samples, anchor))
        count += 1
    return count


@inline
def _sample_backwards(terrain: Terrain, corners: Array, samples: Array) -> int:
    previous = point_at(corners, len(corners) - 1)
    put(samples, 0, previous)
    samples[0, 2] = samples[0, 3] = 0.0
    count = 1
    for index in range(len(corners) - 1, 0, -1):
        a, b = point_at(corners, index), point_at(corners, index - 1)
        parts = math.ceil(distance(a, b) / SAMPLE_SPACING)
        for part in range(1, parts + 1):
            point = b if part == parts else between(a, b, part / parts)
            put(samples, count, point)
            length, cost = distance(previous, point), line_cost(terrain, previous, point)
            samples[count, 2] = samples[count - 1, 2] + length
            # Rounding can make a piece of a clear line graze a corner.
            samples[count, 3] = samples[count - 1, 3] + (cost if cost < np.inf else length)
            previous, count = point, count + 1
    return count


@inline
def _is_shortcut(terrain: Terrain, samples: Array, first: int, last: int) -> bool:
    a, b = point_at(samples, first), point_at(samples, last)
    saved = samples[last, 2] - samples[first, 2] - distance(a, b)
    old_cost = samples[last, 3] - samples[first, 3]
    return line_cost(terrain, a, b) <= SHORTCUT_SLACK * old_cost - (1 - SPENDABLE_SAVING) * saved


@kernel
def round_corners(terrain: Terrain, corners: Array, radius: float, rounded: Array) -> int:
    """Replace each corner by the widest arc, up to `radius`, that is clear and cheap enough."""
    budget = 0.0
    for index in range(1, len(corners)):
        budget += TOTAL_ARC_SLACK * distance(point_at(corners, index - 1), point_at(corners, index))
    put(rounded, 0, point_at(corners, 0))
    count = 1
    for index in range(1, len(corners) - 1):
        before, corner = point_at(rounded, count - 1), point_at(corners, index)
        after = point_at(corners, index + 1)
        sine, cosine = _turn(before, corner, after)
        angle = math.atan2(sine, cosine)
        room_ahead = distance(corner, after) * (0.5 if index + 2 < len(corners) else 0.99)
        setback = min(
            radius * math.tan(abs(angle) / 2), 0.99 * distance(before, corner), room_ahead
        )
        added = 0
        for _ in range(ARC_TRIES if ARC_STEP / 3 < abs(angle) < math.pi - ARC_STEP else 0):
            entry = between(corner, before, setback / distance(before, corner))
            leave = between(corner, after, setback / distance(corner, after))
            points, cost = _draw_arc(terrain, entry, corner, leave, angle, rounded[count:])
            old_cost = line_cost(terrain, entry, corner) + line_cost(terrain, corner, leave)
            if cost <= min(ARC_SLACK * old_cost, old_cost + budget) < np.inf:
                added, budget = points, budget - (cost - old_cost)
                break
            setback *= 0.7
        if not added:
            put(rounded, count, corner)
        count += max(added, 1)
    put(rounded, count, point_at(corners, len(corners) - 1))
    return count + 1


@subroutine
def _draw_arc(
    terrain: Terrain, entry: Point, corner: Point, leave: Point, angle: float, arc: Array
) -> tuple[int, float]:
    """Write the circle's arc that is tangent at both ends. Returns its point count and cost."""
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
        cost += line_cost(terrain, point, following)
        put(arc, index, following)
        point, heading = following, heading + turn
    return chords + 1, cost


@inline
def _turn(a: Point, b: Point, c: Point) -> tuple[float, float]:
    """The sine and cosine of the turn at `b`, both times the lengths of its sides."""
    in_x, in_y, out_x, out_y = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return in_x * out_y - in_y * out_x, in_x * out_x + in_y * out_y
