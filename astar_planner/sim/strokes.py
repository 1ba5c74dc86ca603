"""A path as a driver sees it: strokes forwards, backwards and round on the spot."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import Array, Poses
from astar_planner.model.progress import NO_STEP

FORWARDS, ON_THE_SPOT, BACKWARDS = 1, 0, -1
MOST_SLIP = 0.15  # radians between a step and its mean heading; the planner promises 0.1
NO_TURN = 1e-3  # radians


class Stroke(NamedTuple):
    """A stretch with no stop in it."""

    direction: int
    indices: Array  # of its poses in the path
    poses: Poses
    yaws: Array  # which do not wrap
    distances: Array  # to each pose
    curvatures: Array  # of each step: radians for each metre driven


def strokes_of(path: Poses) -> list[Stroke] | None:
    """None if a step runs neither along its headings nor against them."""
    poses = np.c_[path[:, :2], np.unwrap(path[:, 2])]
    x, y, turns = np.diff(poses, axis=0).T
    lengths, slips = np.hypot(x, y), np.arctan2(y, x) - poses[:-1, 2] - turns / 2
    moves = lengths >= NO_STEP
    most_slip = MOST_SLIP if turns.any() else MOST_SLIP / 5  # some planners leave every yaw at 0
    if (np.abs(np.sin(slips[moves])) > most_slip).any():
        return None
    steps = np.flatnonzero(moves | (np.abs(turns) >= NO_TURN))
    if not len(steps):
        return []
    directions = np.where(moves, np.sign(np.cos(slips)), ON_THE_SPOT)[steps]
    senses = np.where(moves, 0, np.sign(turns))[steps]
    stops = 1 + np.flatnonzero((np.diff(directions) != 0) | (np.diff(senses) != 0))
    strokes = []
    for begin, end in pairwise([0, *stops, len(steps)]):
        own = steps[begin:end]
        distances = np.append(0.0, lengths[own].cumsum())
        curvatures = turns[own] / np.maximum(lengths[own], NO_STEP)
        direction, indices = int(directions[begin]), np.append(own, own[-1] + 1)
        yaws = poses[indices, 2]
        strokes.append(Stroke(direction, indices, poses[indices], yaws, distances, curvatures))
    return strokes
