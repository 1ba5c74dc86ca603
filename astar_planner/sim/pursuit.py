"""Regulated pure pursuit: steer for a point ahead on the path, the carrot."""

import cmath

import numpy as np

from astar_planner.model.arrays import Poses
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.progress import progress, project
from astar_planner.sim.base import STOP, Velocity
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings, check_deviation

CORNER_CUT = 0.015  # how far the straight way to the carrot may leave the path
SHARES = np.linspace(0, 1, 41)  # of the lookahead, where the carrot may lie
# The robot turns on the spot when the carrot is this far to one side, in radians or in metres.
MAX_BEARING = 0.7
MAX_SIDE_OFFSET = 0.09
SETTLING_TIME = 0.3  # seconds at the last heading, which a robot may be just swinging through


class PurePursuit:
    """For a robot that turns on the spot. Of the path's headings only the last matters."""

    def __init__(self, path: Poses) -> None:
        self.arrived = False
        self._path = path[:, :2]
        self._points = path[:, 0] + 1j * path[:, 1]
        self._distances = np.append(0.0, np.abs(np.diff(self._points)).cumsum())
        self._stretch = self._points  # from the robot to the carrot
        self._along = self._distances  # of that stretch's points
        self._goal = complex(*path[-1, :2])
        self._goal_yaw = float(path[-1, 2])
        self._on_path = False
        self._at_goal = False
        self._aligned_for = 0.0

    @property
    def travelled(self) -> float:
        """Metres along the path."""
        return float(self._along[0])

    def command(self, pose: Pose, settings: ControlSettings) -> Velocity:
        x, y, yaw = pose
        position = complex(x, y)
        self._keep_up(position, settings)

        # Twice the tolerance once there, so that a wobble does not restart the approach.
        tolerance = settings.xy_goal_tolerance * (2 if self._at_goal else 1)
        goal_in_sight = self._along[-1] == self._distances[-1]
        self._at_goal = goal_in_sight and abs(self._goal - position) <= tolerance
        if not self._at_goal:
            self._aligned_for = 0.0
            return _pursue((self._stretch.item(-1) - position) * cmath.rect(1, -yaw), settings)

        turn = wrap_angle(self._goal_yaw - yaw)
        is_aligned = abs(turn) <= settings.yaw_goal_tolerance
        self._aligned_for = self._aligned_for + CONTROL_PERIOD if is_aligned else 0.0
        self.arrived = self._aligned_for >= SETTLING_TIME
        return STOP if self.arrived else Velocity(0.0, settings.turn_rate(turn))

    def _keep_up(self, position: complex, settings: ControlSettings) -> None:
        """Moves on no further than the carrot, unless the robot has left that stretch."""
        robot = position.real, position.imag
        along = self._along
        place = progress(np.c_[self._stretch.real, self._stretch.imag], robot, stray=0)
        if not self._on_path or place.gap > settings.max_deviation:
            place = progress(self._path, robot, stray=0)
            along = self._distances
        self._on_path = place.gap <= settings.max_deviation
        check_deviation(place.gap, settings)
        step = along[place.pose : place.pose + 2]
        self._look_ahead(step[0] + place.share * (step[-1] - step[0]), settings.lookahead)

    def _look_ahead(self, travelled: float, lookahead: float) -> None:
        """Put the carrot as far on as it can be without drawing the robot across a corner."""
        along = np.minimum(travelled + lookahead * SHARES, self._distances[-1])
        samples = np.interp(along, self._distances, self._points)
        _, gaps = project(samples, samples[0], samples[:, None])  # [carrot, sample]
        count = np.tril(gaps > CORNER_CUT).any(axis=1).argmax() or len(SHARES)
        self._stretch = samples[:count]
        self._along = along[:count]


def _pursue(carrot: complex, settings: ControlSettings) -> Velocity:
    """`carrot` is relative to the robot. Curves and the goal bring it nearer, which slows."""
    distance, bearing = cmath.polar(carrot)
    misalignment = max(abs(bearing) / MAX_BEARING, abs(carrot.imag) / MAX_SIDE_OFFSET)
    speed = min(distance / settings.lookahead_time, settings.max_speed)
    return Velocity(speed * max(1 - misalignment**2, 0.0), settings.turn_rate(bearing))
