"""From the way that a search over poses found, to the poses of a good driver's path."""

import math

import numpy as np

from astar_planner.kernels.curves import UNSEEN
from astar_planner.kernels.driving import Driver
from astar_planner.kernels.link_smoothing import nudge, price, skip_links
from astar_planner.kernels.links import LINK, lay_poses
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.planning.smoothing import check_pose_count
from astar_planner.search.deadline import Deadline

ROUNDS = ((0.4, 0.15), (0.15, 0.05))  # how far poses are nudged in each, in easy turning radii
LONG_STRAIGHT = 3.0  # easy turning radii


def smoothed(driver: Driver, links: Array, deadline: Deadline) -> Array:
    """Clear links between the same ends, that cost no more."""
    if price(driver, links) == math.inf:  # only if rounding has moved a pose that had no room
        return links
    links, trial = _shortened(driver, links), np.zeros(2, LINK)
    for reaches in ROUNDS:
        deadline.check()
        recut = _cut_in_bends(links, driver.steering.easy_radius)
        links = recut if price(driver, recut) < math.inf else links
        for reach in reaches:
            nudge(driver, links, reach * driver.steering.easy_radius, trial)
        links = _shortened(driver, links)
    return links


def poses_along(driver: Driver, links: Array, spacing: float) -> GridPoses:
    count = lay_poses(links, driver.step, spacing, np.empty((0, 3))) + 1
    check_pose_count(count)
    poses = np.empty((count, 3))
    poses[0] = links["pose"][0]
    lay_poses(links, driver.step, spacing, poses[1:])
    return poses


def _shortened(driver: Driver, links: Array) -> Array:
    best, parents = np.zeros(len(links), LINK), np.zeros(len(links), np.int64)
    skip_links(driver, links, best, np.empty(len(links)), parents)
    kept = [len(links) - 1]
    while kept[-1]:
        kept.append(parents.item(kept[-1]))
    best[0] = links[-1]
    return best[kept[-2::-1] + kept[-1:]]


def _cut_in_bends(links: Array, radius: float) -> Array:
    """The same path, with poses where a nudge tells: in mid-turn, at cusps, and on long straights."""
    motions = _merged(links["motions"].reshape(-1, 2).tolist())
    curves: list[list[tuple[float, float]]] = [[]]
    for index, (length, turn) in enumerate(motions):
        around = [each[0] for each in motions[max(index - 1, 0) : index + 2]]
        if len(curves[-1]) == 3 or (index and around[0] * length < 0):
            curves.append([])
        is_inner = len(around) == 3 and min(around) * max(around) >= 0
        if is_inner if turn else abs(length) > LONG_STRAIGHT * radius:
            curves[-1].append((length / 2, turn / 2))
            curves.append([(length / 2, turn / 2)])
        else:
            curves[-1].append((length, turn))
    recut = np.zeros(len(curves) + 1, LINK)
    recut["motions"][:-1] = [curve + [(0.0, 0.0)] * (3 - len(curve)) for curve in curves]
    recut["pose"][[0, -1]] = links["pose"][[0, -1]]
    return recut


def _merged(motions: list[list[float]]) -> list[tuple[float, float]]:
    """Without still motions, and with one for each stretch of the same curvature and direction."""
    merged = [(0.0, 0.0)]
    for length, turn in motions:
        last_length, last_turn = merged[-1]
        is_alike = (
            abs(length * last_turn - turn * last_length) < UNSEEN * abs(turn * last_turn) + 1e-300
        )
        if is_alike and length * last_length + turn * last_turn > 0:
            merged[-1] = last_length + length, last_turn + turn
        elif length or turn:
            merged.append((length, turn))
    return merged[1:]
