"""Motion models: the successors, links, costs and limits of each kind of base."""

from astar_planner.motion.differential import differential
from astar_planner.motion.holonomic import holonomic
from astar_planner.motion.model import MotionModel
from astar_planner.motion.steered import steered
from astar_planner.settings import Settings


def motion_model(settings: Settings, resolution: float) -> MotionModel:
    if settings.minimum_turning_radius:
        return steered(settings, resolution)
    if settings.allow_sideways:
        return holonomic(settings, resolution)
    return differential(settings, resolution)
