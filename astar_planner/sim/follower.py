"""Follows one path, by the control law that suits it."""

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.arrays import Poses
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.model.progress import SAME_PLACE, progress
from astar_planner.sim.control import ControlSettings
from astar_planner.sim.kinematics import STOP, Velocity
from astar_planner.sim.pursuit import PurePursuit
from astar_planner.sim.strokes import FORWARDS, NO_TURN, Stroke, strokes_of
from astar_planner.sim.tracking import PoseTracker

IN_LINE = 0.4  # radians
CURVATURE_SLACK = 1.1
ROUNDING = 1e-7  # metres


class Follower:
    """A path whose headings say how to drive it is tracked pose by pose. Any other is pursued."""

    def __init__(self, poses: ArrayLike, settings: ControlSettings) -> None:
        """`poses` are N x 3. ValueError if they are not, or if this robot cannot drive them."""
        self._path = path = np.asarray(poses, float)
        if path.ndim != 2 or path.shape[1] != 3 or not len(path):
            raise ValueError(f"a path must be N x 3 poses, not an array of shape {path.shape}")
        if not (np.abs(path) <= MAX_COORDINATE).all():
            raise ValueError(f"a path's poses must be finite and within {MAX_COORDINATE:g}")
        self._strokes = strokes_of(path)
        self._law: PoseTracker | PurePursuit | None = None
        if (radius := settings.minimum_turning_radius) and not _fits(self._strokes, radius):
            raise ValueError(
                f"the path slides or turns tighter than minimum_turning_radius {radius:g}: "
                "give the planner the same setting"
            )

    @property
    def arrived(self) -> bool:
        return self._law is not None and self._law.arrived

    def command(self, pose: Pose, settings: ControlSettings) -> Velocity:
        """What a robot at `pose` should do now. Raises OffPathError."""
        self._law = self._law or self._choose(pose, settings)
        return STOP if self.arrived else self._law.command(pose, settings)

    def _choose(self, pose: Pose, settings: ControlSettings) -> PoseTracker | PurePursuit:
        if (strokes := self._strokes) is not None and (
            settings.minimum_turning_radius
            or any(stroke.direction != FORWARDS for stroke in strokes)
            or (_is_in_line(self._path, pose) and not _is_polyline(self._path))
        ):
            return PoseTracker(self._path, strokes)
        return PurePursuit(self._path)


def _is_in_line(path: Poses, pose: Pose) -> bool:
    index, _, gap = progress(path, pose, stray=0)
    return gap < SAME_PLACE and abs(wrap_angle(path[index, 2] - pose[2])) < IN_LINE


def _is_polyline(path: Poses) -> bool:
    """Whether it bends and each pose just faces the next, as in a round robot's path."""
    x, y, turns = np.diff(path, axis=0).T
    sideways = y * np.cos(path[:-1, 2]) - x * np.sin(path[:-1, 2])
    return bool(np.any(np.abs(turns) > NO_TURN) and np.all(np.abs(sideways) < ROUNDING))


def _fits(strokes: list[Stroke] | None, radius: float) -> bool:
    return strokes is not None and all(
        np.abs(stroke.curvatures).max() * radius <= CURVATURE_SLACK for stroke in strokes
    )
