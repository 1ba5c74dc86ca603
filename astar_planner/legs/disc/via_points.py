"""Bends two lines so that they flow through the via point between them. In grid coordinates."""

import cmath
import math
from itertools import pairwise

import numpy as np

from astar_planner.kernels.collision.line_of_sight import polyline_cost
from astar_planner.legs.disc.lines import Line, respaced
from astar_planner.legs.query import Query
from astar_planner.model.arrays import GridPoints

GENTLEST_TURN, SHARPEST_TURN = math.radians(3), math.radians(125)  # a sharper one stays a corner
BEND_LENGTHS = (1.2, 0.8, 0.55, 0.35, 0.2)  # metres, on each side; the longest that fits is taken


def flow_through(query: Query, lines: list[Line]) -> list[Line]:
    """The via points stay where they are. A bend must be clear, and fit the lines' costs."""
    lines = list(lines)
    moving = [index for index, line in enumerate(lines) if len(line.points) > 1]
    for first, second in pairwise(moving):
        share = 1.0 if second == moving[-1] else 0.5  # its other end may need a bend too
        lines[first], lines[second] = _joined(query, lines[first], lines[second], share)
    return lines


def led_into(query: Query, line: Line, straight: GridPoints) -> Line:
    """Bent at its end, so that it meets a `straight` without a corner."""
    if min(len(line.points), len(straight)) > 1:
        turn = _turn_between(line.points, straight)
        for length in _bend_lengths(query, turn, bool(line.on_lanes)):
            if bent := _afforded(query, line, _bent(line.points[::-1], turn, length)[::-1], 1):
                return bent
    return line


def _joined(query: Query, before: Line, after: Line, share: float) -> tuple[Line, Line]:
    turn = _turn_between(before.points, after.points)
    for length in _bend_lengths(query, turn, bool(before.on_lanes or after.on_lanes)):
        first = _afforded(query, before, _bent(before.points[::-1], turn / 2, length)[::-1], 1)
        second = first and _afforded(query, after, _bent(after.points, -turn / 2, length), share)
        if first and second:
            return first, second
    return before, after


def _turn_between(before: GridPoints, after: GridPoints) -> float:
    return cmath.phase(complex(*(after[1] - after[0])) / complex(*(before[-1] - before[-2])))


def _bend_lengths(query: Query, turn: float, is_on_lanes: bool) -> list[float]:
    """Those to try, in cells."""
    may_bend = query.world.settings.is_any_angle and not is_on_lanes
    if may_bend and GENTLEST_TURN < abs(turn) < SHARPEST_TURN:
        return [metres / query.world.grid.resolution for metres in BEND_LENGTHS]
    return []


def _bent(points: GridPoints, angle: float, length: float) -> GridPoints:
    """The line sets out turned by `angle`, and is back on its old course after `length`."""
    places = points[:, 0] + 1j * points[:, 1]
    steps = np.diff(places)
    along = np.concatenate([[0], np.abs(steps).cumsum()])
    fading = np.maximum(1 - along / min(length, along[-1] / 2), 0)
    places += steps[0] / abs(steps[0]) * (cmath.rect(1, angle) - 1) * along * fading**2
    return np.column_stack([places.real, places.imag])


def _afforded(query: Query, line: Line, bent: GridPoints, share: float) -> Line | None:
    bent = np.ascontiguousarray(bent)
    cost = polyline_cost(line.checker, line.points)
    most_cost = cost + share * (line.most_cost - cost)
    if not polyline_cost(line.checker, bent) <= most_cost < math.inf:
        return None
    points = respaced(query, line.checker, bent)
    return (
        line._replace(points=points) if polyline_cost(line.checker, points) <= most_cost else None
    )
