"""The poses that a shaped robot may have at a stop. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.poses.curves import UNSEEN
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import MOST_ROOTS, Roots

OFFSET_COST = 30.0  # of moving a stop, against driving as far
NEAREST_RING = 0.1  # cells
RING_GROWTH = 1.12
BEARINGS = 24


def exactly_at(search: PoseSearch, stop: Pose, starts: Roots | None = None) -> Roots:
    """Those in which the robot fits. A yaw of NaN stands for any."""
    for count in (32, 256):
        poses = _turned(np.array([stop]), count)
        if starts and math.isnan(stop[2]):
            poses[:, 2] += _heading_after_arc(starts.poses[0].tolist(), stop)
        poses = poses[search.fitting(poses)]
        if len(poses) >= 8 or not math.isnan(stop[2]):
            break
    return Roots.at(poses)


def near(search: PoseSearch, stop: Pose, reach: float) -> Roots:
    """On rings round the stop, the nearest first."""
    reach = min(reach, math.hypot(*search.driver.weights.shape))
    rings = max(math.ceil(math.log(reach / NEAREST_RING, RING_GROWTH)), 0) + 1
    radii = reach / RING_GROWTH ** np.arange(rings)[::-1]
    bearings = np.nan_to_num(stop[2]) + np.arange(BEARINGS) * math.tau / BEARINGS
    moves = np.outer(radii, np.exp(1j * bearings)).ravel()
    poses = _turned(np.column_stack([moves.real, moves.imag, np.zeros(len(moves))]) + stop, 16)
    poses = poses[search.fitting(poses)]
    if len(poses) > MOST_ROOTS:  # all the nearest, and ever fewer of the others
        poses = poses[np.unique(np.geomspace(1, len(poses), MOST_ROOTS).astype(int)) - 1]
    return Roots(poses, OFFSET_COST * np.hypot(*(poses[:, :2] - stop[:2]).T))


def _heading_after_arc(start: list[float], stop: Pose) -> float:
    """A stop just ahead of a car can be reached at hardly any other."""
    if math.dist(start[:2], stop[:2]) < UNSEEN:
        return start[2]
    return 2 * math.atan2(stop[1] - start[1], stop[0] - start[0]) - start[2]


def _turned(poses: GridPoses, count: int) -> GridPoses:
    if not math.isnan(poses[0, 2]):
        return poses
    turned = poses.repeat(count, axis=0)
    turned[:, 2] = np.arange(len(turned)) % count * math.tau / count
    return turned
