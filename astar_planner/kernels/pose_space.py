"""Poses as a search space (Hybrid A*), for one of two trees that grow towards each other.

A bin of positions and headings keeps the cheapest exact pose that reached it. Where a motion is
blocked, the pose is tried again, later, at a finer level: with half the motions and bins. The
trees are joined by curves, so both ends are exact.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.astar import estimate, expand, is_goal
from astar_planner.kernels.block_space import Guide, cost_to_go
from astar_planner.kernels.compiler import defines, inline, widen
from astar_planner.kernels.curves import REVERSE, effort, gear_after, moved, shift_cost
from astar_planner.kernels.driving import least_room, motion_cost
from astar_planner.kernels.links import join
from astar_planner.kernels.polyline import Point
from astar_planner.kernels.pose_tree import (
    TRUNK,
    PoseTree,
    add,
    add_unlisted,
    ancestor,
    bin_of,
    find,
    pose_of,
    slot_of,
)
from astar_planner.kernels.sweep import frame_of, to_map
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

FINEST_LEVEL = 3
GREED = 1.2  # the weight of the estimate
PATIENCE = 30_000  # expansions at fine levels that get nowhere new, after which there are no more
MEETING_HEADINGS = 8
MOST_MOTIONS = 11  # successors of a pose
MEETING = np.dtype([("cost", "f8"), ("nodes", "i8", 2)])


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
    tree: PoseTree
    other: PoseTree
    end: int  # 0 for the tree from the start, 1 for that from the goal
    meeting: Array  # the cheapest trip so far: its cost, and the node of each tree that
    bridge: Array  # this link joins


@defines(estimate, PoseSpace)
def _estimate(space: PoseSpace, node: int, goal: int) -> float:
    if node == TRUNK:
        return 0.0
    record = space.tree.nodes[node]
    # Finer levels wait their turn, except at the tree's tip, where a narrow door would stop it.
    size, level = space.lattice.size, record["level"]
    behind = min(max(record["h"] - space.tree.tally[0]["lowest_h"], 0.0), 3 * size)
    return GREED * record["h"] + level * (3 * level * size + 4 * behind)


@defines(is_goal, PoseSpace)
def _is_goal(space: PoseSpace, node: int, goal: int) -> bool:
    record, tally = space.tree.nodes[node], space.tree.tally[0]
    tally["highest_f"] = max(tally["highest_f"], record["g"] + estimate(space, node, goal))
    highest = max(tally["highest_f"], space.other.tally[0]["highest_f"])
    return space.meeting[0]["cost"] <= highest


@defines(expand, PoseSpace)
def _expand(space: PoseSpace, node: int, move: int, goal: int, successors: Array) -> int:
    tree, lattice, driver = space.tree, space.lattice, space.guide.space.driver
    record, tally = tree.nodes[node], tree.tally[0]
    if node == TRUNK:
        count = 0
        for root in range(1, tally["roots"] + 1):
            tree.nodes[root]["h"] = _remaining(space, pose_of(tree, root))
            successors[count]["node"], successors[count]["cost"] = root, tree.nodes[root]["g"]
            count += tree.nodes[root]["h"] < np.inf
        return count
    pose, level, g = pose_of(tree, node), widen(record["level"]), record["g"]
    if record["h"] < tally["lowest_h"] - lattice.side:
        tally["lowest_h"], tally["fine_since_progress"] = record["h"], 0
    tally["fine_since_progress"] += level > 0
    may_refine = tally["fine_since_progress"] < PATIENCE
    if level and not may_refine:
        return 0
    record["is_closed"] = True
    tally["expanded"] += 1
    _try_to_meet(space, node)

    count, is_hemmed_in = 0, least_room(driver, frame_of(pose)) < lattice.side / (2 << level)
    for index in range(len(lattice.motions)):
        length, turn = _motion(lattice, index, level, pose[2], 1 - 2 * space.end)
        child = moved(pose, -length, -turn) if space.end else moved(pose, length, turn)
        gear = gear_after(0, length, turn)
        shift = shift_cost(driver.steering, widen(record["gear"]), gear)
        child_bin = _bin(lattice, child, level, gear)
        rival = find(tree, child_bin)
        limit = np.inf if rival == TRUNK else tree.nodes[rival]["g"] - g - shift
        if rival != TRUNK and (
            tree.nodes[rival]["is_closed"] or effort(driver.steering, length, turn) >= limit
        ):
            continue
        cost = motion_cost(driver, child if space.end else pose, length, turn, np.inf)
        is_hemmed_in |= cost == np.inf
        if cost < limit:
            new = add(tree, child_bin) if rival == TRUNK else rival
            _fill(tree.nodes[new], child, g + shift + cost, node, length, turn, gear)
            tree.nodes[new]["h"] = _remaining(space, child)
            successors[count]["node"], successors[count]["cost"] = new, shift + cost
            count += tree.nodes[new]["h"] < np.inf
    for index in range(count):
        tree.nodes[successors[index]["node"]]["level"] = (
            level if is_hemmed_in else max(level - 1, 0)
        )
    if is_hemmed_in and level < FINEST_LEVEL and may_refine:
        twin = add_unlisted(tree)
        _fill(tree.nodes[twin], pose, g, node, 0.0, 0.0, widen(record["gear"]))
        tree.nodes[twin]["h"], tree.nodes[twin]["level"] = record["h"], level + 1
        successors[count]["node"], successors[count]["cost"] = twin, 0.0
        count += 1
    return count


@inline
def _motion(lattice: Lattice, index: int, level: int, yaw: float, time: int) -> tuple[float, float]:
    """Turns end on the level's headings, so that a robot can line up with the map's axes."""
    gear, side, radius = (
        lattice.motions[index, 0],
        lattice.motions[index, 1],
        lattice.motions[index, 2],
    )
    if side == 0:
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
    if not space.other.tally[0]["roots"]:
        return 0.0  # a flood
    return cost_to_go(space.guide, to_map(frame_of(pose), space.lattice.anchor))[0]


@inline
def _try_to_meet(space: PoseSpace, node: int) -> None:
    """Aim at a root of the other tree, more often when near; and at any part of it close by."""
    tree, other, driver = space.tree, space.other, space.guide.space.driver
    record, radius = tree.nodes[node], driver.steering.easy_radius
    turn, period = tree.tally[0]["expanded"] - 1, 1 + int(record["h"] / (2 * radius))
    if turn % period == 0 and other.tally[0]["roots"]:
        root = 1 + turn // period % other.tally[0]["roots"]
        _bridge(space, node, root if other.nodes[root]["g"] <= other.nodes[1]["g"] else 1)

    place = bin_of(pose_of(tree, node), radius, MEETING_HEADINGS, 0)
    own = _met_in(tree, place, radius)
    if own == TRUNK and record["level"]:
        tree.tally[0]["fine_since_progress"] = 0  # it is of use, since it has got somewhere new
    if own == TRUNK or record["g"] < tree.nodes[own]["g"]:
        tree.meeting_slots[slot_of(place) % len(tree.meeting_slots)] = node
    met = _met_in(other, place, radius)
    if met != TRUNK:
        _bridge(space, ancestor(tree, node, radius), ancestor(other, met, radius))
        _bridge(space, node, ancestor(other, met, 1.5 * radius))


@inline
def _met_in(tree: PoseTree, place: int, radius: float) -> int:
    node = widen(tree.meeting_slots[slot_of(place) % len(tree.meeting_slots)])
    is_current = node < tree.tally[0]["count"] and tree.nodes[node]["is_closed"]
    if is_current and bin_of(pose_of(tree, node), radius, MEETING_HEADINGS, 0) == place:
        return node
    return TRUNK


@inline
def _bridge(space: PoseSpace, node: int, other_node: int) -> None:
    own, others = space.tree.nodes[node], space.other.nodes[other_node]
    first, last = (others, own) if space.end else (own, others)
    meeting, ends = space.meeting[0], first["g"] + last["g"]
    a, b = (first["x"], first["y"], first["yaw"]), (last["x"], last["y"], last["yaw"])
    gears = widen(first["gear"]), widen(last["gear"])
    cost = join(space.guide.space.driver, a, b, gears, meeting["cost"] - ends, space.bridge[0])
    if cost < np.inf:
        meeting["cost"] = ends + cost
        meeting["nodes"][space.end], meeting["nodes"][1 - space.end] = node, other_node
