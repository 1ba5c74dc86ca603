"""Regulated pure pursuit: steer for a point ahead on the path, the carrot."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.progress import progress, project
from astar_planner.options import Checked, option
from astar_planner.sim.kinematics import STOP, Velocity, clamp

MIN_LOOKAHEAD = 0.15
CORNER_CUT = 0.015  # how far the straight way to the carrot may leave the path
SHARES = np.linspace(0, 1, 41)  # of the lookahead, where the carrot may lie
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
        self._path, self._points = path[:, :2], path[:, 0] + 1j * path[:, 1]
        self._distances = np.append(0.0, np.abs(np.diff(self._points)).cumsum())
        self._stretch, self._along = self._points, self._distances  # from the robot to the carrot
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
        goal_in_sight = self._along[-1] == self._distances[-1]
        self._at_goal = goal_in_sight and abs(self._goal - position) <= tolerance
        if not self._at_goal:
            return _pursue((self._stretch.item(-1) - position) * cmath.rect(1, -yaw), settings)

        turn = wrap_angle(self._goal_yaw - yaw)
        self.arrived = abs(turn) <= settings.yaw_goal_tolerance
        return STOP if self.arrived else Velocity(0.0, _turn_rate(turn, settings))

    def _keep_up(self, position: complex, settings: PursuitSettings) -> None:
        """Moves on no further than the carrot, unless the robot has left that stretch."""
        robot, along = (position.real, position.imag), self._along
        place = progress(np.c_[self._stretch.real, self._stretch.imag], robot, stray=0)
        if not self._on_path or place.gap > settings.max_deviation:
            place, along = progress(self._path, robot, stray=0), self._distances
        self._on_path = place.gap <= settings.max_deviation
        if not self._on_path:
            raise OffPathError(
                f"the robot is {place.gap:.2f} m from the path, more than max_deviation: "
                "plan again from where it is"
            )
        step = along[place.pose : place.pose + 2]
        lookahead = max(settings.max_speed * settings.lookahead_time, MIN_LOOKAHEAD)
        self._look_ahead(step[0] + place.share * (step[-1] - step[0]), lookahead)

    def _look_ahead(self, travelled: float, lookahead: float) -> None:
        """Put the carrot as far on as it can be without drawing the robot across a corner."""
        along = np.minimum(travelled + lookahead * SHARES, self._distances[-1])
        samples = np.interp(along, self._distances, self._points)
        _, gaps = project(samples, samples[0], samples[:, None])  # [carrot, sample]
        count = np.tril(gaps > CORNER_CUT).any(axis=1).argmax() or len(SHARES)
        self._stretch, self._along = samples[:count], along[:count]


def _pursue(carrot: complex, settings: PursuitSettings) -> Velocity:
    """`carrot` is relative to the robot. Curves and the goal bring it nearer, which slows."""
    distance, bearing = cmath.polar(carrot)
    misalignment = max(abs(bearing) / MAX_BEARING, abs(carrot.imag) / MAX_SIDE_OFFSET)
    speed = min(distance / settings.lookahead_time, settings.max_speed)
    return Velocity(speed * max(1 - misalignment**2, 0.0), _turn_rate(bearing, settings))


def _turn_rate(angle: float, settings: PursuitSettings) -> float:
    """The arc to a carrot at this bearing turns by twice as much, and takes `lookahead_time`."""
    return clamp(2 * angle / settings.lookahead_time, settings.max_turn_rate)
