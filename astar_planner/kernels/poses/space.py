"""Poses as a search space (Hybrid A*), for one of two trees that grow towards each other.

A bin of positions and headings keeps the cheapest exact pose that reached it. A pose that is
hemmed in is tried again, later, at a finer level, where motions and bins are half the size. Most
such poses only follow a wall, so those that point nowhere new are put off until the rest fail.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import estimate, expand, is_goal
from astar_planner.kernels.collision.sweep import frame_of, to_map
from astar_planner.kernels.compiler import defines, inline, subroutine, widen
from astar_planner.kernels.polyline import Point
from astar_planner.kernels.poses.block_space import Guide, cost_to_go
from astar_planner.kernels.poses.meeting import Trees, aim_at_a_root, has_been_near, meet
from astar_planner.kernels.poses.motion_checks import MotionChecker, is_clear, least_room, quote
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
from astar_planner.kernels.poses.tree import (
    TRUNK,
    PoseTree,
    add,
    add_unlisted,
    bin_of,
    find,
    pose_of,
)
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

FINEST_LEVEL = 3  # each one more fits tighter places, and has eight times the bins
HEURISTIC_WEIGHT = 1.2  # more finds a path sooner, and a dearer one
# Fine expansions in a row that get nowhere new. More make a refusal surer, and slower.
MOST_FINE_EXPANSIONS = 30_000
MOST_PUT_OFF = 1500  # for a robot that cannot reverse, and so gains little by shunting
FULL_HASTE_AFTER = 4000  # expansions; fewer find a hard way no sooner, and a dearer one
CHOOSY_AFTER = 50  # expansions; a shorter search has been too few places to judge by
PUT_OFF_BY = 100.0  # robot sizes for each level; less fills a room before it tries a long way
LOOKS = 4  # each half an easy radius or 1/16 of a circle on; fewer would miss long gaps
LOOK_SLACK = 0.4  # of the body's width; more takes walls for gaps, and less misses some
TWINS_PER_BIN = 6  # along each side; fewer would drop the one root of many that gets out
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
    if record["is_put_off"]:
        waiting += PUT_OFF_BY * level * size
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
    is_futile = record["is_put_off"] and checker.rules.reverse_penalty == np.inf
    patience = MOST_PUT_OFF if is_futile else MOST_FINE_EXPANSIONS
    if level and tally["fine_since_progress"] >= patience:
        return 0

    record["is_closed"] = True
    pose = pose_of(tree, node)
    is_flood = space.trees.other.tally[0]["roots"] == 0
    may_wait = (
        level > 0 and tally["expanded"] > CHOOSY_AFTER and not (is_flood or record["is_put_off"])
    )
    if may_wait and not _points_somewhere_new(checker, tree, pose, space.trees.end):
        _copy(tree, node, add_unlisted(tree), level, successors[0])
        tree.nodes[successors[0]["node"]]["is_put_off"] = True
        return 1

    aim_at_a_root(checker, space.trees, node)
    is_somewhere_new = meet(checker, space.trees, node)
    tally["expanded"] += 1
    tally["places"] += is_somewhere_new
    if level:
        tally["fine_since_progress"] = 0 if is_somewhere_new else tally["fine_since_progress"] + 1

    count, is_hemmed_in = _children(space, node, successors)
    if not is_hemmed_in:
        return count
    for index in range(count):
        tree.nodes[successors[index]["node"]]["level"] = level
    twin_bin = _twin_bin(space.lattice, pose, level + 1, widen(record["gear"]))
    if level < FINEST_LEVEL and find(tree, twin_bin) == TRUNK:
        _copy(tree, node, add(tree, twin_bin), level + 1, successors[count])
        count += 1
    return count


@inline
def _copy(tree: PoseTree, node: int, twin: int, level: int, successor: Array) -> None:
    record = tree.nodes[node]
    _fill(tree.nodes[twin], pose_of(tree, node), record["g"], node, arc(0.0, 0.0), record["gear"])
    tree.nodes[twin]["h"] = record["h"]
    tree.nodes[twin]["level"] = level
    successor["node"], successor["cost"] = twin, 0.0


@subroutine
def _points_somewhere_new(checker: MotionChecker, tree: PoseTree, start: Pose, end: int) -> bool:
    """Whether some motion, if it went on, would nearly fit as far as the tree has not been."""
    radius = checker.rules.easy_radius
    if not has_been_near(tree, start, radius):
        return True
    slack = LOOK_SLACK * (checker.body.discs[0, 2] + checker.margin)
    for primitive in checker.rules.primitives:
        turn = primitive["side"] * math.tau / 16
        length = primitive["radius"] * abs(turn) if turn else radius / 2
        motion = Motion(primitive["forward"] * length, turn, primitive["sideways"] * length, 0.0)
        pose = start
        for _ in range(LOOKS):
            pose = moved(pose, undone(motion) if end else motion)
            if least_room(checker, frame_of(pose)) <= -slack:
                break
            if not has_been_near(tree, pose, radius):
                return True
    return False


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
        if not primitive["least_level"] <= level <= primitive["most_level"]:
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
        start = child if backwards else pose
        cost, is_plain = quote(checker, start, motion, np.inf)
        if cost < np.inf and not (is_plain or is_clear(checker, start, motion)):
            cost = np.inf
        is_hemmed_in |= cost == np.inf
        if cost < limit:
            new = add(tree, child_bin) if rival == TRUNK else rival
            _fill(tree.nodes[new], child, record["g"] + (shift + cost), node, motion, gear)
            # A tight turn that has begun must not lose its place in open space.
            tree.nodes[new]["level"] = level if primitive["least_level"] else max(level - 1, 0)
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
def _twin_bin(lattice: Lattice, pose: Pose, level: int, gear: int) -> int:
    side = lattice.side / (TWINS_PER_BIN << level)
    variant = 2 * (FINEST_LEVEL + level) + (gear == REVERSE)
    return bin_of(pose, side, lattice.headings << level, variant)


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
