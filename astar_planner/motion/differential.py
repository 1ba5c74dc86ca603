"""A base with two driven wheels. It prefers gentle arcs, and turns on the spot where it must."""

from astar_planner.kernels.poses.motions import FORWARD
from astar_planner.motion.model import (
    EASY_RADIUS,
    MotionModel,
    Primitive,
    Turning,
    driving,
    rules_for,
    size_of,
)
from astar_planner.settings import Settings


def differential(settings: Settings, resolution: float) -> MotionModel:
    size = size_of(settings, resolution)
    radius = EASY_RADIUS * size
    spot_turns = [Primitive(FORWARD, side=side) for side in (1, -1)]
    primitives = [*driving(settings, radius), *spot_turns]
    turnings = [Turning(radius), Turning(0.0)]
    return MotionModel(rules_for(settings, resolution, primitives, turnings), size)
