"""A base on mecanum or omni wheels: a differential one that can also move sideways, at a price."""

import math

import numpy as np

from astar_planner.kernels.poses.motions import PRIMITIVE
from astar_planner.motion.differential import differential
from astar_planner.motion.model import MotionModel, Primitive, gears_of
from astar_planner.settings import Settings


def holonomic(settings: Settings, resolution: float) -> MotionModel:
    model = differential(settings, resolution)
    half = math.sqrt(0.5)
    sidesteps = [Primitive(0.0, side) for side in (1, -1)]
    diagonals = [
        Primitive(gear * half, side * half) for gear in gears_of(settings) for side in (1, -1)
    ]
    slides = np.array([tuple(each) for each in sidesteps + diagonals], PRIMITIVE)
    rules = model.rules._replace(
        primitives=np.append(model.rules.primitives, slides),
        sideways_penalty=settings.sideways_penalty,  # which also lets links slide
    )
    return model._replace(rules=rules)
