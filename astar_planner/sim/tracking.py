"""Holds the whole pose to the path's, since a long body swings wide at the least turn.

The path's own curvature is fed forward, and feedback only mends what is left.
"""

import math
from bisect import bisect_right

import numpy as np

from astar_planner.model.arrays import Poses
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.progress import SAME_PLACE, progress
from astar_planner.sim.control import ControlSettings, check_deviation
from astar_planner.sim.kinematics import STOP, Velocity, clamp, steerable
from astar_planner.sim.strokes import ON_THE_SPOT, Stroke

END_DISTANCE, END_ANGLE = 0.002, 0.005  # a stroke is over this near its end
CRAWL = 0.03  # m/s and rad/s, so that it gets there
RESPONSE = 0.125  # of lookahead_time: how late a command is taken to act
STEERING_JUMP = 0.15  # rad/s; it slows until a change of curvature asks for no more at once
STEERING_RESERVE = 0.7  # of max_turn_rate for the path, and the rest for feedback
MAX_HEADING_ERROR = 0.15  # beyond which a robot that can turns on the spot


class PoseTracker:
    def __init__(self, path: Poses, strokes: list[Stroke]) -> None:
        self.arrived = False
        self._path, self._strokes = path, strokes
        self._stroke = self._pose = 0
        self._on_path = False

    def command(self, pose: Pose, settings: ControlSettings) -> Velocity:
        if not self._on_path:
            self._locate(pose, settings)
        while self._stroke < len(self._strokes):
            stroke = self._strokes[self._stroke]
            self._pose, share, gap = progress(stroke.poses, pose, self._pose)
            self._on_path = gap <= settings.max_deviation
            check_deviation(gap, settings)
            law = _turn if stroke.direction == ON_THE_SPOT else _drive
            if velocity := law(stroke, self._pose, share, pose, settings):
                return velocity
            self._stroke, self._pose = self._stroke + 1, 0
        turn = wrap_angle(self._path[-1, 2] - pose[2])
        self.arrived = settings.minimum_turning_radius > 0 or (
            abs(turn) <= settings.yaw_goal_tolerance
        )
        return STOP if self.arrived else Velocity(0.0, settings.turn_rate(turn))

    def _locate(self, pose: Pose, settings: ControlSettings) -> None:
        """Anywhere on the path, but a short first stroke is never skipped."""
        self._stroke = self._pose = 0
        if math.dist(pose[:2], self._path[0, :2]) > SAME_PLACE:
            index, _, gap = progress(self._path, pose, stray=0)
            check_deviation(gap, settings)
            for number, stroke in enumerate(self._strokes):
                if stroke.indices[0] <= index:
                    self._stroke, self._pose = number, bisect_right(stroke.indices, index) - 1


def _turn(
    stroke: Stroke, index: int, _share: float, pose: Pose, settings: ControlSettings
) -> Velocity | None:
    """None once the stroke is over."""
    left = stroke.yaws[-1] - stroke.yaws[index] + wrap_angle(stroke.yaws[index] - pose[2])
    if abs(left) <= END_ANGLE:
        return None
    rate = settings.turn_rate(left)
    return Velocity(0.0, math.copysign(max(abs(rate), min(CRAWL, settings.max_turn_rate)), rate))


def _drive(
    stroke: Stroke, index: int, share: float, pose: Pose, settings: ControlSettings
) -> Velocity | None:
    """None once the stroke is over."""
    distances, poses = stroke.distances[index : index + 2], stroke.poses[index : index + 2]
    travelled = distances[0] + share * (distances[-1] - distances[0])
    if (left := stroke.distances[-1] - travelled) <= END_DISTANCE:
        return None
    x, y, yaw = poses[0] + share * (poses[-1] - poses[0])
    to_the_left = (pose[1] - y) * math.cos(yaw) - (pose[0] - x) * math.sin(yaw)
    approach = math.atan2(stroke.direction * to_the_left, 2 * settings.lookahead)
    approach *= min(left / (2 * settings.lookahead), 1.0)  # so that it ends straight
    error = wrap_angle(yaw - approach - pose[2])

    speed = _speed(stroke, travelled, settings)
    if not settings.minimum_turning_radius:
        speed *= max(1 - (error / MAX_HEADING_ERROR) ** 2, 0.0)
    curvature = _mean_curvature(stroke, travelled, 2 * RESPONSE * settings.lookahead_time * speed)
    rate = clamp(speed * curvature + settings.turn_rate(error), settings.max_turn_rate)
    return steerable(Velocity(stroke.direction * speed, rate), settings.minimum_turning_radius)


def _mean_curvature(stroke: Stroke, travelled: float, reach: float) -> float:
    ends = travelled, min(travelled + max(reach, END_DISTANCE), stroke.distances[-1])
    here, there = np.interp(ends, stroke.distances, stroke.yaws)
    return (there - here) / (ends[1] - ends[0])


def _speed(stroke: Stroke, travelled: float, settings: ControlSettings) -> float:
    """Slow in curves, where the curvature changes, and towards the stroke's end."""
    reach = travelled - settings.lookahead, travelled + settings.lookahead
    begin, end = np.searchsorted(stroke.distances, reach)
    steps = slice(max(begin - 1, 0), min(end + 1, len(stroke.curvatures)))
    curvatures = stroke.curvatures[steps]
    starts, ends = stroke.distances[steps], stroke.distances[1:][steps]
    jumps = np.abs(np.diff(curvatures, prepend=curvatures[0] if steps.start else 0.0))
    with np.errstate(divide="ignore"):
        in_curves = STEERING_RESERVE * settings.max_turn_rate / np.abs(curvatures)
        limits = np.r_[in_curves, STEERING_JUMP / jumps, 0.0]
    away = np.maximum(starts - travelled, travelled - ends).clip(0), np.abs(starts - travelled)
    gaps = np.r_[away[0], away[1], stroke.distances[-1] - travelled]
    speed = (limits + gaps / settings.lookahead_time).min()
    return min(max(speed, CRAWL), settings.max_speed)
