"""The robot's body, as pictures and RViz draw it."""

import numpy as np

from astar_planner.model.arrays import Array, Poses, WorldPoints
from astar_planner.model.path import step_gears
from astar_planner.settings import Settings

# Closer bodies would hide the path, and sparser ones the swing.
MOST_BODIES = 100
SHARE_APART = 0.45  # of the body's length
BEARINGS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])


def drawn_outline(settings: Settings) -> WorldPoints:
    return settings.robot_radius * CIRCLE if settings.polygon is None else settings.polygon


def body_reach(settings: Settings) -> float:
    return np.hypot(*drawn_outline(settings).T).max()


def poses_to_draw(settings: Settings, poses: Poses, least_apart: float) -> Array:
    """Indices: every stop on the way, and even steps of the farthest corner between the stops."""
    moves = np.hypot(*np.diff(poses[:, :2], axis=0).T)
    turns = np.abs(np.diff(np.unwrap(poses[:, 2])))
    swept = np.append(0, (moves + turns * body_reach(settings)).cumsum())
    length = np.ptp(drawn_outline(settings)[:, 0])
    apart = max(SHARE_APART * length, least_apart, swept[-1] / MOST_BODIES)
    stops = np.r_[0, 1 + np.flatnonzero(np.diff(step_gears(poses))), len(moves)]
    # Counts bodies from stop to stop, with a whole number between any two.
    counts = np.append(0, np.maximum(np.rint(np.diff(swept[stops]) / apart), 1).cumsum())
    places = np.interp(np.arange(1, counts[-1]), counts, swept[stops])
    return np.searchsorted(swept, places - 1e-9)


def placed(points: WorldPoints, poses: Poses) -> Array:
    """[pose, point, x or y], for points in the base frame."""
    # As x + iy, so that a product turns them.
    moved = (poses[:, :2] @ (1, 1j))[:, None] + np.exp(1j * poses[:, 2:]) * (points @ (1, 1j))
    return np.stack([moved.real, moved.imag], axis=-1)
