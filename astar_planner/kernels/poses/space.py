"""Poses as a search space (Hybrid A*), for one of two trees that grow towards each other.

A bin of positions and headings keeps the cheapest exact pose that reached it. A pose that is
hemmed in is tried again, later, at a finer level, where motions and bins are half the size.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import estimate, expand, is_goal
from astar_planner.kernels.collision.sweep import frame_of, to_map
from astar_planner.kernels.compiler import defines, inline, widen
from astar_planner.kernels.polyline import Point, point_at
from astar_planner.kernels.poses.block_space import Guide, cost_to_go
from astar_planner.kernels.poses.curves import (
    ANY_GEAR,
    REVERSE,
    effort,
    gear_after,
    moved,
    shift_cost,
)
from astar_planner.kernels.poses.driving import least_room, motion_cost
from astar_planner.kernels.poses.meeting import Trees, aim_at_a_root, meet
from astar_planner.kernels.poses.tree import TRUNK, add, add_unlisted, bin_of, find, pose_of
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

FINEST_LEVEL = 3
GREED = 1.2  # the weight of the estimate
PATIENCE = 30_000  # expansions at fine levels that get nowhere new, after which there are no more
MOST_MOTIONS = 11  # successors of a pose


class Lattice(NamedTuple):
    """The coarsest level."""

    side: float  # of a bin
    headings: int
    motions: Array  # rows of gear, side turned to, and radius
    anchor: Point  # the place on the body that the guide's disc is about
    size: float  # of the robot


class PoseSpace(NamedTuple):
    guide: Guide
    lattice: Lattice
    trees: Trees


@defines(estimate, PoseSpace)
def _estimate(space: PoseSpace, node: int, goal: int) -> float:
    if node == TRUNK:
        return 0.0
    # Finer levels wait their turn, except at the tree's tip, where a narrow door would stop it.
    record, size = space.trees.own.nodes[node], space.lattice.size
    level = widen(record["level"])
    behind = min(max(record["h"] - space.trees.own.tally[0]["lowest_h"], 0.0), 3 * size)
    return GREED * record["h"] + level * (3 * level * size + 4 * behind)


@defines(is_goal, PoseSpace)
def _is_goal(space: PoseSpace, node: int, goal: int) -> bool:
    """The search ends once the trip found costs no more than either tree's F has been."""
    trees = space.trees
    tally, f = trees.own.tally[0], trees.own.nodes[node]["g"] + estimate(space, node, goal)
    tally["highest_f"] = max(tally["highest_f"], f)
    return trees.meeting[0]["cost"] <= max(tally["highest_f"], trees.other.tally[0]["highest_f"])


@defines(expand, PoseSpace)
def _expand(space: PoseSpace, node: int, move: int, goal: int, successors: Array) -> int:
    if node == TRUNK:
        return _roots(space, successors)
    tree, driver = space.trees.own, space.guide.space.driver
    record, tally = tree.nodes[node], tree.tally[0]
    level = widen(record["level"])
    if record["h"] < tally["lowest_h"] - space.lattice.side:
        tally["lowest_h"], tally["fine_since_progress"] = record["h"], 0
    may_refine = tally["fine_since_progress"] < PATIENCE
    if level and not may_refine:
        return 0

    record["is_closed"] = True
    aim_at_a_root(driver, space.trees, node)
    is_somewhere_new = meet(driver, space.trees, node)
    tally["expanded"] += 1
    if level:
        tally["fine_since_progress"] = 0 if is_somewhere_new else tally["fine_since_progress"] + 1

    count, is_hemmed_in = _children(space, node, successors)
    for index in range(count):
        child = tree.nodes[successors[index]["node"]]
        child["level"] = level if is_hemmed_in else max(level - 1, 0)
    if is_hemmed_in and level < FINEST_LEVEL and may_refine:
        twin = add_unlisted(tree)
        _fill(tree.nodes[twin], pose_of(tree, node), record["g"], node, 0.0, 0.0, record["gear"])
        tree.nodes[twin]["h"], tree.nodes[twin]["level"] = record["h"], level + 1
        successors[count]["node"], successors[count]["cost"] = twin, 0.0
        count += 1
    return count


@inline
def _roots(space: PoseSpace, successors: Array) -> int:
    tree, count = space.trees.own, 0
    for root in range(1, tree.tally[0]["roots"] + 1):
        tree.nodes[root]["h"] = _remaining(space, pose_of(tree, root))
        successors[count]["node"], successors[count]["cost"] = root, tree.nodes[root]["g"]
        count += tree.nodes[root]["h"] < np.inf
    return count


@inline
def _children(space: PoseSpace, node: int, successors: Array) -> tuple[int, bool]:
    """How many win their bins; and whether a motion was blocked, or a wall is near."""
    tree, lattice, driver = space.trees.own, space.lattice, space.guide.space.driver
    record, pose, backwards = tree.nodes[node], pose_of(tree, node), space.trees.end
    level, g = widen(record["level"]), record["g"]
    count, is_hemmed_in = 0, least_room(driver, frame_of(pose)) < lattice.side / (2 << level)
    for index in range(len(lattice.motions)):
        length, turn = _motion(lattice, index, level, pose[2], 1 - 2 * backwards)
        child = moved(pose, -length, -turn) if backwards else moved(pose, length, turn)
        gear = gear_after(ANY_GEAR, length, turn)
        shift = shift_cost(driver.steering, widen(record["gear"]), gear)
        child_bin = _bin(lattice, child, level, gear)
        rival, limit = find(tree, child_bin), np.inf
        if rival != TRUNK:
            limit = tree.nodes[rival]["g"] - g - shift
            if tree.nodes[rival]["is_closed"] or effort(driver.steering, length, turn) >= limit:
                continue
        cost = motion_cost(driver, child if backwards else pose, length, turn, np.inf)
        is_hemmed_in |= cost == np.inf
        if cost < limit:
            new = add(tree, child_bin) if rival == TRUNK else rival
            _fill(tree.nodes[new], child, g + (shift + cost), node, length, turn, gear)
            tree.nodes[new]["h"] = _remaining(space, child)
            successors[count]["node"], successors[count]["cost"] = new, shift + cost
            count += tree.nodes[new]["h"] < np.inf
    return count, is_hemmed_in


@inline
def _motion(lattice: Lattice, index: int, level: int, yaw: float, time: int) -> tuple[float, float]:
    """Turns end on the level's headings, so that a robot can line up with the map's axes."""
    (gear, side), radius = point_at(lattice.motions, index), lattice.motions[index, 2]
    if side == 0:  # long enough to leave its bin
        return gear * 1.42 * lattice.side / (1 << level), 0.0
    unit = math.tau / (lattice.headings << level)
    turn = ((math.floor(yaw / unit + 0.5) + side) * unit - yaw) * time
    return gear * radius * abs(turn), turn


@inline
def _bin(lattice: Lattice, pose: Pose, level: int, gear: int) -> int:
    side = lattice.side / (1 << level)
    return bin_of(pose, side, lattice.headings << level, 2 * level + (gear == REVERSE))


@inline
def _fill(
    record: Array, pose: Pose, g: float, parent: int, length: float, turn: float, gear: int
) -> None:
    record["x"], record["y"], record["yaw"] = pose
    record["g"], record["parent"], record["gear"] = g, parent, gear
    record["length"], record["turn"] = length, turn


@inline
def _remaining(space: PoseSpace, pose: Pose) -> float:
    if not space.trees.other.tally[0]["roots"]:
        return 0.0  # a flood
    return cost_to_go(space.guide, to_map(frame_of(pose), space.lattice.anchor))[0]
