"""How fast a stroke may be driven."""

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.model.progress import METRES_PER_RADIAN
from astar_planner.sim.control import ControlSettings
from astar_planner.sim.steering import steering_rate
from astar_planner.sim.strokes import Stroke

PATHS_SHARE = 0.8  # of the turn rate and of the steering rate; the rest is left for feedback
SWERVE = 0.15  # m/s^2 where the motion changes; more is quicker, but a late command strays further
TINY = 1e-9


def speed_limits(stroke: Stroke, settings: ControlSettings) -> Array:
    """For each sample: slow in curves, where the motion changes, and before those and the end."""
    samples = stroke.samples
    floor = np.hypot(samples.forwards, samples.leftwards).clip(TINY)
    motion = np.column_stack(
        [samples.forwards, samples.leftwards, samples.turn * METRES_PER_RADIAN]
    )
    change = np.linalg.norm(np.gradient(motion, stroke.spacing, axis=0), axis=1)
    limits = [
        settings.max_speed / floor,
        PATHS_SHARE * settings.max_turn_rate / np.abs(samples.turn).clip(TINY),
        np.sqrt(SWERVE / change.clip(TINY)),
    ]
    if settings.minimum_turning_radius:
        sharpness = np.abs(np.gradient(samples.turn / floor, stroke.spacing))
        limits.append(PATHS_SHARE * steering_rate(settings) / sharpness.clip(TINY))
    speeds = np.min(limits, axis=0)
    speeds[-1] = 0.0

    # Braking sheds 1 m/s in every lookahead_time metres.
    braking = np.arange(len(speeds)) * stroke.spacing / settings.lookahead_time
    return np.minimum.accumulate((speeds + braking)[::-1])[::-1] - braking
