"""Pure pursuit as textbooks give it, to judge paths by what another controller makes of them."""

import math

import numpy as np

from astar_planner.sim.base import STOP, Velocity
from astar_planner.sim.control import ControlSettings
from support.driving import EXACT, robot_at, run

LOOKAHEAD = 0.6  # these four are Nav2's defaults
GOAL_TOLERANCE = 0.25
YAW_TOLERANCE = 0.25
TURN_ON_THE_SPOT_BEYOND = math.pi / 4


class PlainPursuit:
    """Forwards at one speed, along the arc to the first pose that is LOOKAHEAD away."""

    def __init__(self, poses):
        self.arrived = False
        self.follow(poses)

    def follow(self, poses, _settings=None):
        self._points = np.asarray(poses)[:, :2].tolist()
        self._goal_yaw = poses[-1][2]
        self._target = 0

    def command(self, pose, settings):
        x, y, yaw = pose
        last = len(self._points) - 1
        while self._target < last and math.dist(self._points[self._target], (x, y)) < LOOKAHEAD:
            self._target += 1
        target_x, target_y = self._points[self._target]
        distance = math.hypot(target_x - x, target_y - y)
        # Only a car must come in aligned: any other robot could turn when it is there.
        askew = abs(math.remainder(self._goal_yaw - yaw, math.tau))
        is_aligned = askew < YAW_TOLERANCE or not settings.minimum_turning_radius
        self.arrived |= self._target == last and distance < GOAL_TOLERANCE and is_aligned
        if self.arrived:
            return STOP
        bearing = math.remainder(math.atan2(target_y - y, target_x - x) - yaw, math.tau)
        if abs(bearing) > TURN_ON_THE_SPOT_BEYOND and not settings.minimum_turning_radius:
            return Velocity(0.0, math.copysign(settings.max_turn_rate, bearing))
        return Velocity(settings.max_speed, settings.max_speed * 2 * math.sin(bearing) / distance)


def pursued(poses, yaw=None):
    """A round robot's track, N x 2. It starts at `yaw`, or else facing along the path."""
    settings = ControlSettings()
    start = *poses[0, :2], poses[0, 2] if yaw is None else yaw
    robot = robot_at(start, settings, **EXACT)
    return run(robot, PlainPursuit(poses), settings, patience=60 + len(poses))[:, :2]
