"""Joins two trees of poses with a curve, where they come near each other."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, widen
from astar_planner.kernels.poses.links import CHECKS, join
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.kernels.poses.tree import TRUNK, PoseTree, ancestor, bin_of, pose_of, slot_of
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

HEADINGS = 8  # of a wide bin; more would try fewer joins that fail, and meet later
MEETING = np.dtype([("cost", "f8"), ("nodes", "i8", 2)])


class Trees(NamedTuple):
    """As the one that is growing sees them."""

    own: PoseTree
    other: PoseTree
    end: int  # 0 if its own is from the start, 1 if from the goal
    meeting: Array  # the cheapest trip so far: its cost, and the node of each tree that
    bridge: Array  # this link joins


@inline
def aim_at_a_root(checker: MotionChecker, trees: Trees, node: int) -> None:
    """At each of the other tree's cheapest roots in turn, and more often when near."""
    turn = trees.own.tally[0]["expanded"]
    roots = trees.other.tally[0]["roots"]
    period = 1 + int(trees.own.nodes[node]["h"] / checker.rules.easy_radius)
    if roots and turn % period == 0:
        root = 1 + turn // period % roots
        others = trees.other.nodes
        _bridge(checker, trees, node, root if others[root]["g"] <= others[1]["g"] else 1)


@inline
def meet(checker: MotionChecker, trees: Trees, node: int) -> bool:
    """Try the other tree's node in the same wide bin. Returns whether that bin is new."""
    own = trees.own
    other = trees.other
    radius = checker.rules.easy_radius
    wide_bin = bin_of(pose_of(own, node), radius, HEADINGS, 0)
    earlier = _node_in(own, wide_bin, radius)
    met = _node_in(other, wide_bin, radius)
    if earlier == TRUNK or own.nodes[node]["g"] < own.nodes[earlier]["g"]:
        own.meeting_slots[slot_of(wide_bin) % len(own.meeting_slots)] = node
        own.nodes[node]["is_met"] = True
    if met != TRUNK:
        # Poses side by side are joined only by a loop, so step back from them.
        _bridge(checker, trees, ancestor(own, node, radius), ancestor(other, met, radius))
        _bridge(checker, trees, node, ancestor(other, met, 1.5 * radius))
    return earlier == TRUNK


@inline
def has_been_near(tree: PoseTree, pose: Pose, radius: float) -> bool:
    return _node_in(tree, bin_of(pose, radius, HEADINGS, 0), radius) != TRUNK


@inline
def _node_in(tree: PoseTree, wide_bin: int, radius: float) -> int:
    node = widen(tree.meeting_slots[slot_of(wide_bin) % len(tree.meeting_slots)])
    is_current = node < tree.tally[0]["count"] and tree.nodes[node]["is_met"]
    if is_current and bin_of(pose_of(tree, node), radius, HEADINGS, 0) == wide_bin:
        return node
    return TRUNK


@inline
def _bridge(checker: MotionChecker, trees: Trees, node: int, other_node: int) -> None:
    own, other = trees.own.nodes[node], trees.other.nodes[other_node]
    first, last = (other, own) if trees.end else (own, other)
    meeting = trees.meeting[0]
    ends = first["g"] + last["g"]
    a = first["x"], first["y"], first["yaw"]
    b = last["x"], last["y"], last["yaw"]
    gears = widen(first["gear"]), widen(last["gear"])
    cost = join(checker, a, b, gears, meeting["cost"] - ends, trees.bridge[0], CHECKS)
    if cost < np.inf:
        meeting["cost"] = ends + cost
        meeting["nodes"][trees.end] = node
        meeting["nodes"][1 - trees.end] = other_node
