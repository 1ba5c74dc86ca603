"""The poses that a shaped robot may have at a stop. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.poses.motions import UNSEEN
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import MOST_ROOTS, Roots

OFFSET_COST = 30.0  # of moving a stop, against driving as far; more drives further to move it less
# Finer values of these find a nearer place, and take more checks.
NEAREST_RING = 0.1  # cells
RING_GROWTH = 1.12
BEARINGS = 24
HEADINGS, FINE_HEADINGS, HEADINGS_NEARBY = 32, 256, 16
ENOUGH_HEADINGS = 8


def exactly_at(search: PoseSearch, stop: Pose, starts: Roots | None = None) -> Roots:
    """Those in which the robot fits. A yaw of NaN stands for any."""
    for count in (HEADINGS, FINE_HEADINGS):
        poses = _turned(np.array([stop]), count)
        if starts and math.isnan(stop[2]):
            poses[:, 2] += _heading_after_arc(starts.poses[0].tolist(), stop)
        poses = poses[search.fitting(poses)]
        if len(poses) >= ENOUGH_HEADINGS or not math.isnan(stop[2]):
            break
    return Roots.at(poses)


def near(search: PoseSearch, stop: Pose, reach: float) -> Roots:
    """On rings round the stop, the nearest first."""
    reach = min(reach, math.hypot(*search.checker.weights.shape))
    rings = max(math.ceil(math.log(reach / NEAREST_RING, RING_GROWTH)), 0) + 1
    radii = reach / RING_GROWTH ** np.arange(rings)[::-1]
    bearings = np.nan_to_num(stop[2]) + np.arange(BEARINGS) * math.tau / BEARINGS
    moves = np.outer(radii, np.exp(1j * bearings)).ravel()
    places = np.column_stack([moves.real, moves.imag, np.zeros(len(moves))]) + stop
    poses = _turned(places, HEADINGS_NEARBY)
    poses = poses[search.fitting(poses)]
    return Roots(poses, OFFSET_COST * np.hypot(*(poses[:, :2] - stop[:2]).T))


def run_ins(search: PoseSearch, goals: Roots, distance: float, gear: int) -> Roots:
    """Where a straight drive of that distance to each goal begins, for those that have room."""
    poses = goals.poses.copy()
    poses[:, 0] -= gear * distance * np.cos(poses[:, 2])
    poses[:, 1] -= gear * distance * np.sin(poses[:, 2])
    costs = goals.costs + search.straight_costs(poses, gear * distance)
    is_clear = np.isfinite(costs)
    return Roots(poses[is_clear], costs[is_clear], (gear,) * np.count_nonzero(is_clear))


def pooled(parts: list[Roots]) -> Roots:
    """As many as a tree takes: all the cheapest, and ever fewer of the others."""
    poses = np.concatenate([part.poses for part in parts])
    costs = np.concatenate([part.costs for part in parts])
    gears = [gear for part in parts for gear in part.gears]
    kept = costs.argsort(kind="stable")
    if len(kept) > MOST_ROOTS:
        kept = kept[np.unique(np.geomspace(1, len(kept), MOST_ROOTS).astype(int)) - 1]
    return Roots(poses[kept], costs[kept], tuple(gears[index] for index in kept) if gears else ())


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
