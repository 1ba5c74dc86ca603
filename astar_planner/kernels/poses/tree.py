"""The poses that a search has reached, found by their bins. Memory follows the search."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, widen
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

TRUNK = 0  # the node whose successors are the roots; elsewhere it means "none"
SLOTS = 2**18
POSE_NODE = np.dtype(
    [(name, "f8") for name in ("x", "y", "yaw", "g", "h", "length", "turn", "sideways")]
    + [("bin", "i8"), ("parent", "u4"), ("next", "u4")]
    + [("gear", "i1"), ("level", "i1"), ("is_closed", "?"), ("is_put_off", "?"), ("is_met", "?")],
    align=True,
)
TALLY = np.dtype(
    [(name, "i8") for name in ("count", "roots", "expanded", "fine_since_progress", "places")]
    + [("highest_f", "f8"), ("lowest_h", "f8")]
)


class PoseTree(NamedTuple):
    """A node's motion is as the robot would drive it: to its parent, in a tree from the goal."""

    nodes: Array
    slots: Array  # a hash table, chained by `next`. Never cleared, so an entry may be stale.
    meeting_slots: Array  # the same for wider bins, with one closed node in each
    tally: Array


@inline
def pose_of(tree: PoseTree, node: int) -> Pose:
    record = tree.nodes[node]
    return record["x"], record["y"], record["yaw"]


@inline
def bin_of(pose: Pose, side: float, headings: int, variant: int) -> int:
    """`headings` is a power of two, up to 4096, and `variant` is below 16."""
    heading = math.floor(pose[2] * (headings / math.tau) + 0.5) & (headings - 1)
    return ((int(pose[1] / side) << 23 | int(pose[0] / side)) << 4 | variant) << 12 | heading


@inline
def slot_of(pose_bin: int) -> int:
    """The headings of one place lie side by side, to share cache lines."""
    place = pose_bin >> 12
    return ((place & 0x7FFFFFF) * 40_507 + (place >> 27) * 7_368_787 + (pose_bin & 4095)) & (
        SLOTS - 1
    )


@inline
def _first_in_slot(tree: PoseTree, slot: int) -> int:
    node, tally = widen(tree.slots[slot]), tree.tally[0]
    is_current = tally["roots"] < node < tally["count"] and slot_of(tree.nodes[node]["bin"]) == slot
    return node if is_current else TRUNK


@inline
def find(tree: PoseTree, pose_bin: int) -> int:
    node = _first_in_slot(tree, slot_of(pose_bin))
    while node != TRUNK and tree.nodes[node]["bin"] != pose_bin:
        node = widen(tree.nodes[node]["next"])
    return node


@inline
def add(tree: PoseTree, pose_bin: int) -> int:
    slot = slot_of(pose_bin)
    first = _first_in_slot(tree, slot)
    node = add_unlisted(tree)
    tree.nodes[node]["next"] = first
    tree.nodes[node]["bin"] = pose_bin
    tree.slots[slot] = node
    return node


@inline
def add_unlisted(tree: PoseTree) -> int:
    """A node that `find` does not see."""
    node = tree.tally[0]["count"]
    tree.tally[0]["count"] = node + 1
    record = tree.nodes[node]
    record["next"] = TRUNK
    record["bin"] = -1
    record["is_closed"] = record["is_put_off"] = record["is_met"] = False
    return node


@inline
def ancestor(tree: PoseTree, node: int, distance: float) -> int:
    """The node about that far back along the way to this one, or else its root."""
    while distance > 0 and tree.nodes[node]["parent"] != TRUNK:
        distance -= abs(tree.nodes[node]["length"]) + abs(tree.nodes[node]["sideways"])
        node = widen(tree.nodes[node]["parent"])
    return node
