"""What every motion model is made of. Lengths are in cells."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import polygon_of
from astar_planner.kernels.poses.curves import MOST_CURVES_PER_TURNING
from astar_planner.kernels.poses.motions import (
    CURVE,
    FORWARD,
    PRIMITIVE,
    REVERSE,
    TURNING,
    MotionRules,
)
from astar_planner.settings import Settings

LEAST_SIZE = 6.0  # the map cannot show what a smaller robot would gain by finer motions
STOP_COST = 0.6  # metres, for a change of direction; more gives fewer cusps and longer paths
# In robot sizes.
LEAST_STOP_COST, MOST_STOP_COST = 0.35, 1.2  # for a robot that is very large, or very small
EASY_RADIUS = 1.25  # of a robot that could turn tighter; wider looks calmer, and fits fewer places
EASY_TURN_COST = 0.1  # for each radian; enough to keep a path from weaving
SHARP_TURN_COST = 0.4  # more avoids turns on the spot and at full lock, by longer ways


class Primitive(NamedTuple):
    """One successor in the search: see `PRIMITIVE`."""

    forward: float
    sideways: float = 0.0
    side: float = 0.0
    radius: float = 0.0
    least_level: int = 0  # 1 keeps it for places where the robot is hemmed in
    most_level: int = sys.maxsize  # 0 keeps it for the others


class Turning(NamedTuple):
    """One way to turn in a link: see `TURNING`."""

    radius: float
    lead: float = 0.0
    ramp: float = 0.0
    curvature: float = 0.0
    reach: float = math.inf


class MotionModel(NamedTuple):
    rules: MotionRules  # for the search, and for making its path cheaper
    size: float  # from the base to the padded body's farthest point
    steerable: MotionRules | None = None  # for the finished path, if steering takes time


def size_of(settings: Settings, resolution: float) -> float:
    polygon = polygon_of(settings, resolution)
    return max(polygon.reach + polygon.margin, LEAST_SIZE)


def gears_of(settings: Settings) -> tuple[int, ...]:
    return (FORWARD, REVERSE) if settings.allow_reversing else (FORWARD,)


def driving(settings: Settings, radius: float) -> list[Primitive]:
    """Straight on, to the left and to the right, in each gear."""
    gears = gears_of(settings)
    return [Primitive(gear, side=side, radius=radius) for gear in gears for side in (0, 1, -1)]


def tight_turns(settings: Settings, radius: float, least_level: int) -> list[Primitive]:
    gears = gears_of(settings)
    return [Primitive(gear, 0, side, radius, least_level) for gear in gears for side in (1, -1)]


def rules_for(
    settings: Settings,
    resolution: float,
    primitives: Sequence[Primitive],
    turnings: Sequence[Turning],
) -> MotionRules:
    """With the usual costs. The first of the `turnings` is the easy one."""
    size = size_of(settings, resolution)
    easy = turnings[0]
    stop_cost = min(max(STOP_COST / resolution, LEAST_STOP_COST * size), MOST_STOP_COST * size)
    return MotionRules(
        primitives=np.array([tuple(each) for each in primitives], PRIMITIVE),
        turnings=np.array([tuple(each) for each in turnings], TURNING),
        easy_radius=easy.radius,
        sharp_radius=0.99 * easy.radius,
        reverse_penalty=settings.reverse_penalty if settings.allow_reversing else math.inf,
        sideways_penalty=math.inf,
        easy_turn_cost=EASY_TURN_COST * size,
        sharp_turn_cost=SHARP_TURN_COST * size,
        gear_change_cost=stop_cost,
        jump_cost=0.0,
        shortest_stroke=0.0,
        curves=np.zeros(MOST_CURVES_PER_TURNING * len(turnings), CURVE),
    )
