"""A path as a driver sees it: strokes, with a stop between each and the next.

A turn counts as distance here, so driving, sliding and turning on the spot are all alike.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import Array, Poses
from astar_planner.model.geometry import wrap_angle
from astar_planner.model.progress import METRES_PER_RADIAN, NO_STEP

SAMPLE_SPACING = 0.025  # metres; a jump in curvature is spread over twice this
MOST_SAMPLES = 100_000  # of a path, so that an absurdly long one cannot fill the memory
SHARP_CHANGE = math.radians(45)  # in the direction of motion, which is worth a stop
WEIGHTS = np.array([1.0, 1.0, METRES_PER_RADIAN])


class Sample(NamedTuple):
    """A place on a stroke, and how the robot moves there for each metre of the stroke."""

    x: float
    y: float
    yaw: float
    forwards: float
    leftwards: float
    turn: float
    travelled: float  # metres of floor since the path's start

    def offset_of(self, x: float, y: float, yaw: float) -> tuple[float, float, float]:
        """How far a pose is ahead of this one, to its left, and turned from it."""
        cos = math.cos(self.yaw)
        sin = math.sin(self.yaw)
        ahead = (x - self.x) * cos + (y - self.y) * sin
        left = (y - self.y) * cos - (x - self.x) * sin
        return ahead, left, wrap_angle(yaw - self.yaw)

    def component_of(self, forwards: float, leftwards: float, turn: float) -> float:
        """The part of an offset, or of a velocity, that runs along the stroke."""
        turning = turn * self.turn * METRES_PER_RADIAN**2
        return forwards * self.forwards + leftwards * self.leftwards + turning


class Stroke:
    """Sampled evenly. `samples` holds each field of a Sample as an array."""

    def __init__(self, poses: Poses, along: Array, travelled: Array, widest_spacing: float) -> None:
        self.start = float(along[0])  # on the whole path
        self.length = float(along[-1] - along[0])
        steps = math.ceil(self.length / widest_spacing)
        self.spacing = self.length / steps
        places = np.linspace(along[0], along[-1], steps + 1)
        x, y, yaw, floor = (np.interp(places, along, each) for each in (*poses.T, travelled))
        motion = np.gradient(x + 1j * y, self.spacing) * np.exp(-1j * yaw)
        turn = np.gradient(yaw, self.spacing)
        self.samples = np.rec.fromarrays(
            [x, y, yaw, motion.real, motion.imag, turn, floor],
            dtype=[(name, float) for name in Sample._fields],
        )
        self._rows = self.samples.tolist()

    def at(self, distance: float) -> Sample:
        place = min(max(distance, 0.0), self.length) / self.spacing
        index = min(int(place), len(self._rows) - 2)
        share = place - index
        ends = zip(self._rows[index], self._rows[index + 1], strict=True)
        return Sample(*[before + share * (after - before) for before, after in ends])


def unwrapped(path: Poses) -> Poses:
    return np.column_stack([path[:, :2], np.unwrap(path[:, 2])])


def distances_along(path: Poses) -> Array:
    """To each pose, turns included."""
    steps = np.diff(unwrapped(path), axis=0) * WEIGHTS
    return np.append(0.0, np.linalg.norm(steps, axis=1).cumsum())


def floor_distances(path: Poses) -> Array:
    """To each pose, in metres of floor."""
    return np.append(0.0, np.hypot(*np.diff(path[:, :2], axis=0).T).cumsum())


def strokes_of(path: Poses) -> list[Stroke]:
    along = distances_along(path)
    # Repeated poses would give steps with no direction.
    _, distinct = np.unique(np.round(along / NO_STEP), return_index=True)
    if len(distinct) == 1:
        return []
    poses = unwrapped(path)[distinct]
    along = along[distinct]
    travelled = floor_distances(path)[distinct]
    steps = np.diff(poses, axis=0) * WEIGHTS
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(NO_STEP)
    likeness = (directions[:-1] * directions[1:]).sum(axis=1)
    stops = 1 + np.flatnonzero(likeness < math.cos(SHARP_CHANGE))
    parts = [slice(first, last + 1) for first, last in pairwise([0, *stops, len(steps)])]
    spacing = max(SAMPLE_SPACING, along[-1] / MOST_SAMPLES)
    return [Stroke(poses[part], along[part], travelled[part], spacing) for part in parts]
