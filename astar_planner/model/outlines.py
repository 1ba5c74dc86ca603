"""The robot's body, as pictures and RViz draw it."""

import numpy as np

from astar_planner.model.arrays import Array, Poses, WorldPoints
from astar_planner.settings import Settings

BEARINGS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])


def outline_of(settings: Settings) -> WorldPoints:
    return settings.robot_radius * CIRCLE if settings.polygon is None else settings.polygon


def placed(points: WorldPoints, poses: Poses) -> Array:
    """[pose, point, x or y], for points in the base frame."""
    # As x + iy, so that a product turns them.
    moved = (poses[:, :2] @ (1, 1j))[:, None] + np.exp(1j * poses[:, 2:]) * (points @ (1, 1j))
    return np.stack([moved.real, moved.imag], axis=-1)
