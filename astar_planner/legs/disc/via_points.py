"""Bends two legs so that the path flows through the via point between them. In grid coordinates."""

import cmath
import math
from itertools import pairwise

import numpy as np

from astar_planner.kernels.collision.line_of_sight import polyline_cost
from astar_planner.legs.disc.leg import Leg, respaced
from astar_planner.legs.query import Query
from astar_planner.model.arrays import GridPoints

GENTLEST_TURN, SHARPEST_TURN = math.radians(3), math.radians(125)  # a sharper one stays a corner
BEND_LENGTHS = (1.2, 0.8, 0.55, 0.35, 0.2)  # metres, on each side


def flow_through(query: Query, legs: list[Leg]) -> list[Leg]:
    """The via points stay exactly where they are. A bend must be clear, and fit the legs' costs."""
    legs = list(legs)
    moving = [index for index, leg in enumerate(legs) if len(leg.points) > 1]
    for first, second in pairwise(moving):
        share = 1.0 if second == moving[-1] else 0.5  # its other end may need a bend too
        legs[first], legs[second] = _joined(query, legs[first], legs[second], share)
    return legs


def _joined(query: Query, before: Leg, after: Leg, share: float) -> tuple[Leg, Leg]:
    arriving = complex(*(before.points[-1] - before.points[-2]))
    turn = cmath.phase(complex(*(after.points[1] - after.points[0])) / arriving)
    may_bend = query.world.settings.is_any_angle and not (before.on_lanes or after.on_lanes)
    if may_bend and GENTLEST_TURN < abs(turn) < SHARPEST_TURN:
        for metres in BEND_LENGTHS:
            length = metres / query.world.grid.resolution
            first = _afforded(query, before, _bent(before.points[::-1], turn / 2, length)[::-1], 1)
            second = first and _afforded(
                query, after, _bent(after.points, -turn / 2, length), share
            )
            if first and second:
                return first, second
    return before, after


def _bent(points: GridPoints, angle: float, length: float) -> GridPoints:
    """The line sets out turned by `angle`, and is back on its old course after `length`."""
    line = points[:, 0] + 1j * points[:, 1]
    steps = np.diff(line)
    along = np.concatenate([[0], np.abs(steps).cumsum()])
    fading = np.maximum(1 - along / min(length, along[-1] / 2), 0)
    line += steps[0] / abs(steps[0]) * (cmath.rect(1, angle) - 1) * along * fading**2
    return np.column_stack([line.real, line.imag])


def _afforded(query: Query, leg: Leg, bent: GridPoints, share: float) -> Leg | None:
    bent = np.ascontiguousarray(bent)
    cost = polyline_cost(leg.checker, leg.points)
    most_cost = cost + share * (leg.most_cost - cost)
    if not polyline_cost(leg.checker, bent) <= most_cost < math.inf:
        return None
    points = respaced(query, leg.checker, bent)
    return leg._replace(points=points) if polyline_cost(leg.checker, points) <= most_cost else None
