"""Follows a path, by the control law that suits it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.arrays import Poses
from astar_planner.model.geometry import Pose
from astar_planner.model.progress import SAME_PLACE, progress
from astar_planner.sim.base import STOP, Velocity
from astar_planner.sim.control import ControlSettings
from astar_planner.sim.pursuit import PurePursuit
from astar_planner.sim.steering import Steering
from astar_planner.sim.strokes import floor_distances, unwrapped
from astar_planner.sim.tracking import PoseTracker

MOST_SLIP = 0.01  # radians between a step and its mean heading, as the planner promises
CHORD_ERROR = 0.002  # metres between an arc and its chord, on which the rest of a path may begin
CURVATURE_SLACK = 1.1  # of full lock, since a path gives its curvature only roughly
MOST_SKIPPED = 0.3  # metres by which the planner may think the robot further on, as at a cusp
ROUNDING = 1e-7


class Follower:
    """A path whose headings say how to drive it is tracked pose by pose. Any other is pursued."""

    def __init__(self, poses: ArrayLike, settings: ControlSettings) -> None:
        """`poses` are N x 3. ValueError if they are not, or if this robot cannot drive them."""
        self._path = _checked(poses, settings)
        self._law: PoseTracker | PurePursuit | None = None
        self._steering = Steering()
        self._previous = STOP

    @property
    def arrived(self) -> bool:
        return self._law is not None and self._law.arrived

    def follow(self, poses: ArrayLike, settings: ControlSettings) -> None:
        """Changes to another path without a stop. Raises ValueError, as the constructor does.

        The rest of the present path changes nothing: near a cusp, only the follower can tell on
        which side of it the robot is.
        """
        path = _checked(poses, settings)
        if self._law is None or not _is_rest(path, self._path, self._law.travelled):
            self._path = path
            self._law = None

    def command(self, pose: Pose, settings: ControlSettings) -> Velocity:
        """What a robot at `pose` should do for the next CONTROL_PERIOD. Raises OffPathError."""
        self._law = self._law or _law_for(self._path, pose, settings)
        if self.arrived:
            return STOP
        if isinstance(self._law, PurePursuit):
            velocity = self._law.command(pose, settings)
        else:
            velocity = self._law.command(pose, self._previous, settings)
        if settings.minimum_turning_radius:
            velocity = self._steering.paced(velocity, settings)
        self._previous = velocity
        return velocity

    def note_stop(self) -> None:
        """The robot has been stopped on its way, and its wheels may now point anywhere."""
        self._steering = Steering()
        self._previous = STOP


def _checked(poses: ArrayLike, settings: ControlSettings) -> Poses:
    path = np.asarray(poses, float)
    if path.ndim != 2 or path.shape[1] != 3 or not len(path):
        raise ValueError(f"a path must be N x 3 poses, not an array of shape {path.shape}")
    if not (np.abs(path) <= MAX_COORDINATE).all():
        raise ValueError(f"a path's poses must be finite and within {MAX_COORDINATE:g}")
    radius = settings.minimum_turning_radius
    if radius and (_slides(path) or _turns_tighter(path, radius)):
        raise ValueError(
            f"the path slides or turns tighter than minimum_turning_radius {radius:g}: "
            "give the planner the same setting"
        )
    return path


def _law_for(path: Poses, pose: Pose, settings: ControlSettings) -> PoseTracker | PurePursuit:
    if settings.minimum_turning_radius or settings.allow_sideways:
        return PoseTracker(path)
    is_far_point = len(path) == 1 and math.dist(pose[:2], path[0, :2]) > SAME_PLACE
    if is_far_point or _slides(path) or _is_polyline(path):
        return PurePursuit(path)
    return PoseTracker(path)


def _slides(path: Poses) -> bool:
    """Whether a step runs neither along its mean heading nor against it."""
    x, y, turns = np.diff(unwrapped(path), axis=0).T
    moves = (x + 1j * y) * np.exp(-1j * (path[:-1, 2] + turns / 2))
    return bool((np.abs(moves.imag) > MOST_SLIP * np.abs(moves) + CHORD_ERROR).any())


def _turns_tighter(path: Poses, radius: float) -> bool:
    x, y, turns = np.diff(unwrapped(path), axis=0).T
    return bool((np.abs(turns) * radius > CURVATURE_SLACK * np.hypot(x, y) + CHORD_ERROR).any())


def _is_polyline(path: Poses) -> bool:
    """Whether it bends on the move and each pose just faces the next, as a round robot's does."""
    x, y, turns = np.diff(unwrapped(path), axis=0).T
    moves = (x + 1j * y) * np.exp(-1j * path[:-1, 2])
    bends = (np.abs(turns * moves) > 10 * ROUNDING).any()
    return bool(bends and (np.abs(moves.imag) < ROUNDING).all())


def _is_rest(rest: Poses, path: Poses, travelled: float) -> bool:
    """Whether `rest` is the end of `path`, from a place not far beyond `travelled` metres."""
    first = len(path) - len(rest)
    if first < 0 or not np.allclose(rest[1:], path[first + 1 :], rtol=0, atol=ROUNDING):
        return False
    begins_on_it = progress(path[first : first + 2], rest[0, :2].tolist()).gap <= CHORD_ERROR
    begins_at = floor_distances(path)[-1] - floor_distances(rest)[-1]
    is_same_end = np.allclose(rest[-1], path[-1], rtol=0, atol=ROUNDING)
    return bool(is_same_end and begins_on_it and begins_at <= travelled + MOST_SKIPPED)
