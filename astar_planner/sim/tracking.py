"""Holds the whole pose to the path's, since a long body swings wide at the least turn.

The path's own motion is fed forward, and feedback only mends what is left.
"""

import cmath
import math
from bisect import bisect_right

import numpy as np

from astar_planner.model.arrays import Array, Poses
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.progress import SAME_PLACE, progress
from astar_planner.sim.base import STOP, Velocity, clamp
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings, check_deviation
from astar_planner.sim.speed_limits import speed_limits
from astar_planner.sim.strokes import Sample, distances_along, strokes_of

CRAWL = 0.03  # m/s at the least, so that it gets to a stroke's end
RESPONSE = 0.16  # of lookahead_time: how late a command is taken to act
MIN_SETTLING = 1.0  # metres in which to mend an offset; in less, a long nose swings too far
MAX_HEADING_ERROR = 0.15  # radians, beyond which a robot that can turns on the spot


class PoseTracker:
    def __init__(self, path: Poses) -> None:
        self.arrived = False
        self.travelled = 0.0  # metres along the path
        self._path = path
        self._strokes = strokes_of(path)
        self._stroke = 0  # the index of the one that is being driven
        self._distance = 0.0  # along that stroke
        self._is_located = False
        self._speed_limits: list[Array] = []
        self._limited_by: ControlSettings | None = None

    def command(self, pose: Pose, previous: Velocity, settings: ControlSettings) -> Velocity:
        """`previous` is the last command that the robot was given."""
        if not self._is_located:
            self._locate(pose, settings)
        while self._stroke < len(self._strokes):
            stroke = self._strokes[self._stroke]
            here = self._keep_up(pose)
            if math.dist(pose[:2], (here.x, here.y)) > settings.max_deviation:
                self._locate(pose, settings)
                stroke = self._strokes[self._stroke]
                here = self._keep_up(pose)
            speed = max(here.component_of(previous.linear, previous.sideways, previous.angular), 0)
            # Where the robot will be when this command acts.
            soon = self._distance + max(speed, CRAWL) * RESPONSE * settings.lookahead_time
            if soon < stroke.length:
                wanted = self._speed(speed, settings)
                left = stroke.length - self._distance
                return _limited(_law(pose, here, stroke.at(soon), wanted, left, settings), settings)
            self._stroke += 1
            self._distance = 0.0
        return self._finish(pose, settings)

    def _locate(self, pose: Pose, settings: ControlSettings) -> None:
        """Anywhere on the path, but a short first stroke is never skipped."""
        self._is_located = False
        self._stroke = 0
        self._distance = 0.0
        if math.dist(pose[:2], self._path[0, :2]) > SAME_PLACE:
            place = progress(self._path, pose, stray=0)
            check_deviation(place.gap, settings)
            step = distances_along(self._path)[place.pose : place.pose + 2]
            along = float(step[0] + place.share * (step[-1] - step[0]))
            if starts := [stroke.start for stroke in self._strokes]:
                self._stroke = bisect_right(starts, along) - 1
                self._distance = along - starts[self._stroke]
        self._is_located = True

    def _keep_up(self, pose: Pose) -> Sample:
        """Moves to the robot's place on this stroke, so the next one cannot be mistaken for it."""
        stroke = self._strokes[self._stroke]
        before = stroke.at(self._distance)
        moved = before.component_of(*before.offset_of(*pose))
        self._distance = min(max(self._distance + moved, 0.0), stroke.length)
        here = stroke.at(self._distance)
        self.travelled = here.travelled
        return here

    def _speed(self, present: float, settings: ControlSettings) -> float:
        if settings is not self._limited_by:
            self._speed_limits = [speed_limits(stroke, settings) for stroke in self._strokes]
            self._limited_by = settings
        limits = self._speed_limits[self._stroke]
        place = self._distance / self._strokes[self._stroke].spacing
        index = int(place)
        limit = float(np.interp(place - index, (0, 1), limits[index : index + 2]))
        gain = settings.max_speed / settings.lookahead_time * CONTROL_PERIOD
        return max(min(limit, present + gain), CRAWL)

    def _finish(self, pose: Pose, settings: ControlSettings) -> Velocity:
        """Mends what this base can mend without a manoeuvre."""
        x, y, yaw = self._path[-1].tolist()
        gap = math.dist(pose[:2], (x, y))
        check_deviation(gap, settings)
        turn = 0.0 if settings.minimum_turning_radius else wrap_angle(yaw - pose[2])
        slide = _slide_to(x, y, pose, settings) if settings.allow_sideways else 0j
        is_near = gap <= settings.xy_goal_tolerance or not settings.allow_sideways
        self.arrived = is_near and abs(turn) <= settings.yaw_goal_tolerance
        if self.arrived:
            return STOP
        return _limited(Velocity(slide.real, settings.turn_rate(turn), slide.imag), settings)


def _law(
    pose: Pose, here: Sample, soon: Sample, speed: float, left: float, settings: ControlSettings
) -> Velocity:
    """`soon` gives the motion to feed forward, and `left` metres of the stroke remain."""
    _, to_the_left, turned = here.offset_of(*pose)
    if settings.allow_sideways:
        speed *= _share_of_speed(turned)
        move = speed * complex(soon.forwards, soon.leftwards)
        move += _slide_to(here.x, here.y, pose, settings)
        return Velocity(move.real, speed * soon.turn - settings.turn_rate(turned), move.imag)

    # Any other base mends an offset by heading for the path, but less so as the end comes near.
    radius = settings.minimum_turning_radius
    settling = max(2 * settings.lookahead, radius, MIN_SETTLING)
    approach = math.atan(to_the_left * here.forwards / settling) * min(left / settling, 1.0)
    error = wrap_angle(-approach - turned)
    if not radius:
        speed *= _share_of_speed(error)
        return Velocity(speed * soon.forwards, speed * soon.turn + settings.turn_rate(error))

    linear = speed * soon.forwards
    correction = abs(linear) * 4 * error / settling  # 4 damps it critically
    return Velocity(linear, clamp(speed * soon.turn + correction, abs(linear) / radius))


def _share_of_speed(heading_error: float) -> float:
    return max(1 - (heading_error / MAX_HEADING_ERROR) ** 2, 0.0)


def _slide_to(x: float, y: float, pose: Pose, settings: ControlSettings) -> complex:
    """A holonomic base's velocity, as forwards + i * leftwards."""
    offset = complex(x - pose[0], y - pose[1]) * cmath.rect(1, -pose[2])
    return offset / settings.lookahead_time


def _limited(velocity: Velocity, settings: ControlSettings) -> Velocity:
    speed = math.hypot(velocity.linear, velocity.sideways)
    excess = max(speed / settings.max_speed, abs(velocity.angular) / settings.max_turn_rate, 1.0)
    return velocity.scaled(1 / excess)
