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
from astar_planner.kernels.polyline import Point
from astar_planner.kernels.poses.block_space import Guide, cost_to_go
from astar_planner.kernels.poses.meeting import Trees, aim_at_a_root, meet
from astar_planner.kernels.poses.motion_checks import least_room, motion_cost
from astar_planner.kernels.poses.motions import (
    ANY_GEAR,
    REVERSE,
    Motion,
    arc,
    effort,
    gear_after,
    moved,
    shift_cost,
    undone,
)
from astar_planner.kernels.poses.tree import TRUNK, add, add_unlisted, bin_of, find, pose_of
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

FINEST_LEVEL = 3  # each one more fits tighter places, and has eight times the bins
HEURISTIC_WEIGHT = 1.2  # more finds a path sooner, and a dearer one
MOST_FINE_EXPANSIONS = 30_000  # that get nowhere new; more makes a refusal surer, and slower
FULL_HASTE_AFTER = 4000  # expansions; fewer find a hard way no sooner, and a dearer one
DIAGONAL = 1.42  # bins; a straight motion this long leaves its bin


class Lattice(NamedTuple):
    """The coarsest level."""

    side: float  # of a bin
    headings: int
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
    record = space.trees.own.nodes[node]
    size = space.lattice.size
    level = widen(record["level"])
    tally = space.trees.own.tally[0]
    behind = max(record["h"] - tally["lowest_h"], 0.0)
    waiting = level * (3 * level * size + 4 * min(behind, 3 * size))
    # A long search has been misled by its estimate, so it leans more and more on what it has won.
    haste = min(tally["expanded"] / FULL_HASTE_AFTER, 1.0)
    return HEURISTIC_WEIGHT * record["h"] + waiting + haste * behind


@defines(is_goal, PoseSpace)
def _is_goal(space: PoseSpace, node: int, goal: int) -> bool:
    """The search ends once the trip found costs no more than either tree's F has been."""
    trees = space.trees
    tally = trees.own.tally[0]
    f = trees.own.nodes[node]["g"] + estimate(space, node, goal)
    tally["highest_f"] = max(tally["highest_f"], f)
    return trees.meeting[0]["cost"] <= max(tally["highest_f"], trees.other.tally[0]["highest_f"])


@defines(expand, PoseSpace)
def _expand(space: PoseSpace, node: int, move: int, goal: int, successors: Array) -> int:
    if node == TRUNK:
        return _roots(space, successors)
    tree = space.trees.own
    checker = space.guide.space.checker
    record = tree.nodes[node]
    tally = tree.tally[0]
    level = widen(record["level"])
    if record["h"] < tally["lowest_h"] - space.lattice.side:
        tally["lowest_h"] = record["h"]
        tally["fine_since_progress"] = 0
    may_refine = tally["fine_since_progress"] < MOST_FINE_EXPANSIONS
    if level and not may_refine:
        return 0

    record["is_closed"] = True
    aim_at_a_root(checker, space.trees, node)
    is_somewhere_new = meet(checker, space.trees, node)
    tally["expanded"] += 1
    if level:
        tally["fine_since_progress"] = 0 if is_somewhere_new else tally["fine_since_progress"] + 1

    count, is_hemmed_in = _children(space, node, successors)
    for index in range(count):
        child = tree.nodes[successors[index]["node"]]
        child["level"] = level if is_hemmed_in else max(level - 1, 0)
    if is_hemmed_in and level < FINEST_LEVEL and may_refine:
        twin = add_unlisted(tree)
        pose = pose_of(tree, node)
        _fill(tree.nodes[twin], pose, record["g"], node, arc(0.0, 0.0), record["gear"])
        tree.nodes[twin]["h"] = record["h"]
        tree.nodes[twin]["level"] = level + 1
        successors[count]["node"], successors[count]["cost"] = twin, 0.0
        count += 1
    return count


@inline
def _roots(space: PoseSpace, successors: Array) -> int:
    tree = space.trees.own
    count = 0
    for root in range(1, tree.tally[0]["roots"] + 1):
        tree.nodes[root]["h"] = _remaining(space, pose_of(tree, root))
        successors[count]["node"], successors[count]["cost"] = root, tree.nodes[root]["g"]
        count += tree.nodes[root]["h"] < np.inf
    return count


@inline
def _children(space: PoseSpace, node: int, successors: Array) -> tuple[int, bool]:
    """How many win their bins; and whether a motion was blocked, or a wall is near."""
    tree = space.trees.own
    lattice = space.lattice
    checker = space.guide.space.checker
    record = tree.nodes[node]
    pose = pose_of(tree, node)
    level = widen(record["level"])
    backwards = space.trees.end == 1
    is_hemmed_in = least_room(checker, frame_of(pose)) < lattice.side / (2 << level)
    count = 0
    for primitive in checker.rules.primitives:
        if level < primitive["least_level"]:
            continue
        motion = _motion(lattice, primitive, level, pose[2], backwards)
        child = moved(pose, undone(motion) if backwards else motion)
        gear = gear_after(ANY_GEAR, motion)
        shift = shift_cost(checker.rules, widen(record["gear"]), gear)
        child_bin = _bin(lattice, child, level, gear)
        rival = find(tree, child_bin)
        limit = np.inf
        if rival != TRUNK:
            limit = tree.nodes[rival]["g"] - record["g"] - shift
            if tree.nodes[rival]["is_closed"] or effort(checker.rules, motion) >= limit:
                continue
        cost = motion_cost(checker, child if backwards else pose, motion, np.inf)
        is_hemmed_in |= cost == np.inf
        if cost < limit:
            new = add(tree, child_bin) if rival == TRUNK else rival
            _fill(tree.nodes[new], child, record["g"] + (shift + cost), node, motion, gear)
            tree.nodes[new]["h"] = _remaining(space, child)
            successors[count]["node"], successors[count]["cost"] = new, shift + cost
            count += tree.nodes[new]["h"] < np.inf
    return count, is_hemmed_in


@inline
def _motion(lattice: Lattice, primitive: Array, level: int, yaw: float, backwards: bool) -> Motion:
    """Turns end on the level's headings, so that a robot can line up with the map's axes."""
    if not primitive["side"]:
        length = DIAGONAL * lattice.side / (1 << level)
        return Motion(primitive["forward"] * length, 0.0, primitive["sideways"] * length, 0.0)
    unit = math.tau / (lattice.headings << level)
    turn = (math.floor(yaw / unit + 0.5) + primitive["side"]) * unit - yaw
    length = primitive["forward"] * primitive["radius"] * abs(turn)
    return arc(length, -turn if backwards else turn)


@inline
def _bin(lattice: Lattice, pose: Pose, level: int, gear: int) -> int:
    side = lattice.side / (1 << level)
    return bin_of(pose, side, lattice.headings << level, 2 * level + (gear == REVERSE))


@inline
def _fill(record: Array, pose: Pose, g: float, parent: int, motion: Motion, gear: int) -> None:
    record["x"], record["y"], record["yaw"] = pose
    record["length"], record["turn"], record["sideways"], _ = motion
    record["g"] = g
    record["parent"] = parent
    record["gear"] = gear


@inline
def _remaining(space: PoseSpace, pose: Pose) -> float:
    if not space.trees.other.tally[0]["roots"]:
        return 0.0  # a flood
    return cost_to_go(space.guide, to_map(frame_of(pose), space.lattice.anchor))[0]
