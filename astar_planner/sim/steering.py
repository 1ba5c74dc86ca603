"""Holds a steered robot back until its wheels have caught up with the command."""

import math

from astar_planner.sim.base import Velocity, clamp
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings

# Of the mean rate: near straight ahead, turning the wheels changes the curvature least.
SLOWEST_STEERING = 0.75
LONGEST_LAG = 0.25  # seconds that the wheels may be behind; less is more exact, but stutters
# A Twist gives the steering only as turn rate over speed, so the robot creeps while it steers.
CREEP = 0.004  # metres from straight to full lock


def steering_rate(settings: ControlSettings) -> float:
    """The change of curvature in a second that the follower counts on."""
    if not settings.steering_time:
        return math.inf
    return SLOWEST_STEERING / (settings.minimum_turning_radius * settings.steering_time)


class Steering:
    """Nothing reports the wheels' angle, so this keeps the range of curvatures that they may give.

    At first that is from lock to lock.
    """

    def __init__(self) -> None:
        self._bounds = [-math.inf, math.inf]

    def paced(self, velocity: Velocity, settings: ControlSettings) -> Velocity:
        """The same curve, at a speed that suits the wheels. Call it once in each control period."""
        if not velocity.linear or not settings.steering_time:
            return velocity
        wanted = velocity.angular / velocity.linear
        rate = steering_rate(settings)
        bounds = [clamp(bound, 1 / settings.minimum_turning_radius) for bound in self._bounds]
        self._bounds = [bound + clamp(wanted - bound, rate * CONTROL_PERIOD) for bound in bounds]
        lag = max(abs(wanted - bound) for bound in self._bounds) / rate
        creeping = min(CREEP / settings.steering_time / abs(velocity.linear), 1.0)
        return velocity.scaled(max(1 - lag / LONGEST_LAG, creeping))
