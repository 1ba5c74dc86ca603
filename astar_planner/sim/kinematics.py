"""A wheeled robot that never slips and passes through everything."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from astar_planner.model.geometry import IDENTITY, Pose, compose

# The same limits as the robot in worlds/robot.sdf.
MAX_ACCELERATION = 2.0
MAX_TURN_ACCELERATION = 6.0
COMMAND_TIMEOUT = 0.5


class Velocity(NamedTuple):
    linear: float
    angular: float


STOP = Velocity(0.0, 0.0)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def steerable(velocity: Velocity, turning_radius: float) -> Velocity:
    """With no more turn than the steering gives at that speed. Radius 0 sets no limit."""
    most = abs(velocity.linear) / turning_radius if turning_radius else math.inf
    return Velocity(velocity.linear, clamp(velocity.angular, most))


@dataclass
class KinematicRobot:
    """Like most real bases, it limits its acceleration and brakes when commands cease."""

    pose: Pose = IDENTITY
    velocity: Velocity = STOP
    turning_radius: float = 0.0
    _command: Velocity = STOP
    _command_age: float = 0.0

    def command(self, velocity: Velocity) -> None:
        if not all(map(math.isfinite, velocity)):
            self._command = STOP
            raise ValueError(f"a command must be finite, not {velocity}")
        self._command, self._command_age = velocity, 0.0

    def advance(self, duration: float) -> None:
        wanted = self._command if self._command_age < COMMAND_TIMEOUT else STOP
        self._command_age += duration
        linear, angular = self.velocity
        linear += clamp(wanted.linear - linear, MAX_ACCELERATION * duration)
        angular += clamp(wanted.angular - angular, MAX_TURN_ACCELERATION * duration)
        linear, angular = self.velocity = steerable(Velocity(linear, angular), self.turning_radius)

        # An arc's chord points halfway through the turn.
        half_turn = angular * duration / 2
        chord = linear * duration * (math.sin(half_turn) / half_turn if half_turn else 1.0)
        step = chord * math.cos(half_turn), chord * math.sin(half_turn), 2 * half_turn
        self.pose = compose(self.pose, step)
