"""A wheeled robot that obeys late, steers slowly and is unsure of its pose.

It never slips, and passes through everything. It borrows no geometry from the planner, whose
paths it is there to judge.
"""

import cmath
import math
import random
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from astar_planner.model.geometry import IDENTITY, Pose
from astar_planner.options import option
from astar_planner.sim.base import STOP, BaseSettings, Velocity, clamp

COMMAND_TIMEOUT = 0.5  # seconds without a command, after which it brakes
FULL_LOCK = math.radians(45)  # of the steered wheel, whose tangent gives the curvature
NOISE_MEMORY = 2.0  # seconds; an error of localisation drifts, so averaging does not remove it
SAME_TIME = 1e-9


@dataclass(frozen=True, kw_only=True)
class RobotModel(BaseSettings):
    max_acceleration: float = option(
        1.0, "Of its speed, braking too.", unit="m/s^2", limits=(0.01, 1000)
    )
    max_turn_acceleration: float = option(
        3.0, "Of its turn rate, unless it is steered.", unit="rad/s^2", limits=(0.01, 1000)
    )
    command_delay: float = option(0.1, "How late a command acts.", unit="s", limits=(0, 10))
    position_noise: float = option(
        0.005, "Standard deviation of the x and y that it reports.", unit="m", limits=(0, 10)
    )
    yaw_noise: float = option(
        0.003, "Standard deviation of the yaw that it reports.", unit="rad", limits=(0, 1)
    )


class _Command(NamedTuple):
    acts_at: float
    velocity: Velocity


class KinematicRobot:
    """`pose` is the truth, and `measured_pose` is what localisation would report."""

    def __init__(
        self, pose: Pose = IDENTITY, model: RobotModel | None = None, seed: int = 0
    ) -> None:
        self.pose = pose
        self.model = model or RobotModel()
        self.velocity = STOP
        self.steering_angle = 0.0
        self._wanted_angle = 0.0
        self._time = 0.0
        self._commands = deque([_Command(0.0, STOP)])  # the one in force, then those on their way
        self._random = random.Random(seed)
        self._errors = [self._random.gauss(0, 1) for _ in pose]  # in standard deviations

    @property
    def measured_pose(self) -> Pose:
        x, y, yaw = self.pose
        x_error, y_error, yaw_error = self._errors
        return (
            x + x_error * self.model.position_noise,
            y + y_error * self.model.position_noise,
            math.remainder(yaw + yaw_error * self.model.yaw_noise, math.tau),
        )

    def command(self, velocity: Velocity) -> None:
        is_finite = all(map(math.isfinite, velocity))
        acts_at = self._time + self.model.command_delay
        self._commands.append(_Command(acts_at, velocity if is_finite else STOP))
        if not is_finite:
            raise ValueError(f"a command must be finite, not {velocity}")

    def advance(self, duration: float) -> None:
        """One step, which should be short. A command takes effect only between steps."""
        before = self.velocity
        respond = self._steer if self.model.minimum_turning_radius else self._accelerate
        self.velocity = respond(self._command_in_force(), duration)
        self._roll(before, duration / 2)
        self._roll(self.velocity, duration / 2)
        self._drift(duration)
        self._time += duration

    def _command_in_force(self) -> Velocity:
        now = self._time + SAME_TIME
        while len(self._commands) > 1 and self._commands[1].acts_at <= now:
            self._commands.popleft()
        command = self._commands[0]
        return command.velocity if now - command.acts_at < COMMAND_TIMEOUT else STOP

    def _accelerate(self, wanted: Velocity, duration: float) -> Velocity:
        """A differential or a holonomic base."""
        most = self.model.max_acceleration * duration
        most_turn = self.model.max_turn_acceleration * duration
        sideways = wanted.sideways if self.model.allow_sideways else 0.0
        return Velocity(
            _towards(self.velocity.linear, wanted.linear, most),
            _towards(self.velocity.angular, wanted.angular, most_turn),
            _towards(self.velocity.sideways, sideways, most),
        )

    def _steer(self, wanted: Velocity, duration: float) -> Velocity:
        """A bicycle, whose wheel turns at one rate whether it rolls or not."""
        model = self.model
        wheelbase = model.minimum_turning_radius * math.tan(FULL_LOCK)
        if wanted.linear or wanted.angular:
            angle = math.atan2(wheelbase * wanted.angular, abs(wanted.linear))
            self._wanted_angle = clamp(-angle if wanted.linear < 0 else angle, FULL_LOCK)
        most = FULL_LOCK * duration / model.steering_time if model.steering_time else math.inf
        self.steering_angle = _towards(self.steering_angle, self._wanted_angle, most)
        speed = _towards(self.velocity.linear, wanted.linear, model.max_acceleration * duration)
        return Velocity(speed, speed * math.tan(self.steering_angle) / wheelbase)

    def _roll(self, velocity: Velocity, duration: float) -> None:
        x, y, yaw = self.pose
        half_turn = velocity.angular * duration / 2
        # An arc's chord points halfway through the turn.
        shortening = math.sin(half_turn) / half_turn if half_turn else 1.0
        chord = complex(velocity.linear, velocity.sideways) * duration * shortening
        move = chord * cmath.rect(1, yaw + half_turn)
        self.pose = x + move.real, y + move.imag, math.remainder(yaw + 2 * half_turn, math.tau)

    def _drift(self, duration: float) -> None:
        """A Gauss-Markov process, whose spread does not depend on the length of a step."""
        kept = math.exp(-duration / NOISE_MEMORY)
        fresh = math.sqrt(1 - kept**2)
        self._errors = [self._random.gauss(kept * error, fresh) for error in self._errors]


def _towards(value: float, target: float, most: float) -> float:
    return max(value - most, min(target, value + most))
