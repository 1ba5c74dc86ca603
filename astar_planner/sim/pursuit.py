"""Regulated pure pursuit: steer for a point ahead on the path, the carrot."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.options import Checked, option
from astar_planner.sim.kinematics import STOP, Velocity, clamp
from astar_planner.sim.progress import Progress

MIN_LOOKAHEAD = 0.15
# The robot turns on the spot when the carrot is this far to one side, in radians or in metres.
MAX_BEARING = 0.7
MAX_SIDE_OFFSET = 0.09


@dataclass(frozen=True, kw_only=True)
class PursuitSettings(Checked):
    max_speed: float = option(0.5, "Speed on a straight path.", unit="m/s", limits=(0.01, 5))
    max_turn_rate: float = option(1.5, "Fastest turn.", unit="rad/s", limits=(0.01, 10))
    lookahead_time: float = option(
        0.8,
        "How far ahead the robot aims. Raise it for a base that is slow to respond.",
        unit="s",
        limits=(0.1, 10),
    )
    xy_goal_tolerance: float = option(
        0.02, "How near the path's end the robot stops.", unit="m", limits=(0.001, 10)
    )
    yaw_goal_tolerance: float = option(
        0.03, "How near the last pose's heading it stops.", unit="rad", limits=(0.001, 4)
    )
    max_deviation: float = option(
        0.5,
        "Further than this from the path the robot waits, since a wall may be in between.",
        unit="m",
        limits=(0.05, 100),
    )


class OffPathError(Exception):
    """The robot is too far from the path to drive back to it blindly."""


class PurePursuit:
    """Follows one path, given as N x 3 poses. Of their headings only the last matters."""

    def __init__(self, poses: ArrayLike) -> None:
        path = np.asarray(poses, float)
        if path.ndim != 2 or path.shape[1] != 3 or not len(path):
            raise ValueError(f"a path must be N x 3 poses, not an array of shape {path.shape}")
        if not (np.abs(path) <= MAX_COORDINATE).all():
            raise ValueError(f"a path's poses must be finite and within {MAX_COORDINATE:g}")
        self.arrived = False
        self._progress = Progress(path[:, 0] + 1j * path[:, 1])
        self._goal, self._goal_yaw = complex(*path[-1, :2]), float(path[-1, 2])
        self._on_path = self._at_goal = False

    def command(self, pose: Pose, settings: PursuitSettings) -> Velocity:
        """What a robot at `pose` should do now. Raises OffPathError."""
        if self.arrived:
            return STOP
        position, yaw = complex(pose[0], pose[1]), pose[2]
        self._keep_up(position, settings)

        # Twice the tolerance once there, so that a wobble does not restart the approach.
        tolerance = settings.xy_goal_tolerance * (2 if self._at_goal else 1)
        self._at_goal = self._progress.goal_in_sight and abs(self._goal - position) <= tolerance
        if not self._at_goal:
            return _pursue((self._progress.carrot - position) * cmath.rect(1, -yaw), settings)

        turn = wrap_angle(self._goal_yaw - yaw)
        self.arrived = abs(turn) <= settings.yaw_goal_tolerance
        return STOP if self.arrived else Velocity(0.0, _turn_rate(turn, settings))

    def _keep_up(self, position: complex, settings: PursuitSettings) -> None:
        lookahead = max(settings.max_speed * settings.lookahead_time, MIN_LOOKAHEAD)
        if self._on_path and self._progress.advance(position, lookahead) <= settings.max_deviation:
            return
        deviation = self._progress.locate(position, lookahead)
        self._on_path = deviation <= settings.max_deviation
        if not self._on_path:
            raise OffPathError(
                f"the robot is {deviation:.2f} m from the path, more than max_deviation: "
                "plan again from where it is"
            )


def _pursue(carrot: complex, settings: PursuitSettings) -> Velocity:
    """`carrot` is relative to the robot. Curves and the goal bring it nearer, which slows."""
    distance, bearing = cmath.polar(carrot)
    misalignment = max(abs(bearing) / MAX_BEARING, abs(carrot.imag) / MAX_SIDE_OFFSET)
    speed = min(distance / settings.lookahead_time, settings.max_speed)
    return Velocity(speed * max(1 - misalignment**2, 0.0), _turn_rate(bearing, settings))


def _turn_rate(angle: float, settings: PursuitSettings) -> float:
    """The arc to a carrot at this bearing turns by twice as much, and takes `lookahead_time`."""
    return clamp(2 * angle / settings.lookahead_time, settings.max_turn_rate)
