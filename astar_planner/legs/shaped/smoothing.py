"""From the way that a search over poses found, to the poses of a good driver's path."""

import math

import numpy as np

from astar_planner.kernels.poses.curves import UNSEEN
from astar_planner.kernels.poses.driving import Driver
from astar_planner.kernels.poses.link_smoothing import nudge, price, skip_links
from astar_planner.kernels.poses.links import LINK, lay_poses
from astar_planner.legs.leg import check_pose_count
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.deadline import Deadline

MOST_ROUNDS = 4
WORTH_ANOTHER_ROUND = 0.015  # of the cost
NUDGES, LAST_NUDGES = (0.6, 0.2, 0.06), (0.15, 0.04)  # easy turning radii
WIDE_RADIUS = 2.5  # likewise
LONG_STRAIGHT = 3.0  # likewise
FULL_LOCK_COST = 2.5  # times that of a wide turn


def smoothed(driver: Driver, links: Array, deadline: Deadline) -> Array:
    """Clear links between the same ends."""
    if price(driver, links) == math.inf:  # only if rounding has moved a pose that had no room
        return links
    links = _shortened(driver, links)
    cost, radius = price(driver, links), driver.steering.easy_radius
    for _ in range(MOST_ROUNDS):
        deadline.check()
        links = _nudged(driver, links, radius, NUDGES)
        cost, before = price(driver, links), cost
        if not before - cost > WORTH_ANOTHER_ROUND * cost:
            break
    return _nudged(_unhurried(driver), links, radius, LAST_NUDGES)


def _nudged(driver: Driver, links: Array, radius: float, reaches: tuple[float, ...]) -> Array:
    recut, trial = _cut_in_bends(links, radius), np.zeros(2, LINK)
    if price(driver, recut) == math.inf:  # its steps fall a little differently
        recut = links
        price(driver, links)
    for reach in reaches:
        nudge(driver, recut, reach * radius, trial)
    return _shortened(driver, recut)


def _unhurried(driver: Driver) -> Driver:
    """One that would rather not turn at full lock, which is slow and leaves no way to correct."""
    steering = driver.steering
    if steering.least_radius < steering.easy_radius:
        return driver
    wide, sharp = WIDE_RADIUS * steering.easy_radius, FULL_LOCK_COST * steering.easy_turn_cost
    return driver._replace(steering=steering._replace(easy_radius=wide, sharp_turn_cost=sharp))


def poses_along(driver: Driver, links: Array) -> GridPoses:
    count = lay_poses(links, driver.step, np.empty((0, 3))) + 1
    check_pose_count(count)
    poses = np.empty((count, 3))
    poses[0] = links["pose"][0]
    lay_poses(links, driver.step, poses[1:])
    return poses


def poses_of_arc(driver: Driver, start: Pose, length: float, turn: float) -> GridPoses:
    links = np.zeros(2, LINK)
    links["pose"][0] = start
    links["motions"][0, 0] = length, turn
    return poses_along(driver, links)


def _shortened(driver: Driver, links: Array) -> Array:
    best, parents = np.zeros(len(links), LINK), np.zeros(len(links), np.int64)
    skip_links(driver, links, best, np.empty(len(links)), parents)
    kept = [len(links) - 1]
    while kept[-1]:
        kept.append(parents.item(kept[-1]))
    best[0] = links[-1]
    return best[kept[-2::-1] + kept[-1:]]


def _cut_in_bends(links: Array, radius: float) -> Array:
    """The same path, with poses where a nudge tells: mid-turn, at cusps and on long straights."""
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
