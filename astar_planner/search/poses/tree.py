"""The memory of one tree of poses, which grows with the search."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.poses.links import LINK
from astar_planner.kernels.poses.motions import ANY_GEAR
from astar_planner.kernels.poses.tree import POSE_NODE, SLOTS, TALLY, TRUNK, PoseTree
from astar_planner.model.arrays import Array, Costs, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.engine import SearchEngine

MOST_ROOTS = 1000
USUAL_NODES = 2**15
EXPANSIONS_PER_SLICE = 500  # between checks of the deadline; each takes tens of microseconds


class Roots(NamedTuple):
    """The poses that one end of a trip may have, the cheapest first."""

    poses: GridPoses
    costs: Costs
    gears: tuple[int, ...] = ()  # in which the robot arrives at each, or goes on from it

    @classmethod
    def at(cls, poses: GridPoses) -> "Roots":
        return cls(poses, np.zeros(len(poses)))

    def only(self, index: int) -> "Roots":
        return Roots(self.poses[[index]], np.zeros(1), self.gears and (self.gears[index],))


def poses_of(records: Array) -> GridPoses:
    return np.column_stack([records["x"], records["y"], records["yaw"]])


class Tree:
    def __init__(self) -> None:
        slots = np.zeros(SLOTS, np.uint32), np.zeros(SLOTS // 4, np.uint32)
        self.arrays = PoseTree(np.zeros(USUAL_NODES, POSE_NODE), *slots, np.zeros(1, TALLY))
        self.engine = SearchEngine(USUAL_NODES, np.uint8, MOST_ROOTS, 0.0, EXPANSIONS_PER_SLICE)

    @property
    def nodes(self) -> Array:
        return self.arrays.nodes[: self.arrays.tally["count"][0]]

    @property
    def roots(self) -> GridPoses:
        return poses_of(self.nodes[1 : 1 + self.arrays.tally["roots"][0]])

    def count_of(self, name: str) -> int:
        """See `TALLY`."""
        return self.arrays.tally[name].item()

    def plant(self, roots: Roots) -> None:
        if len(self.arrays.nodes) > 4 * USUAL_NODES:
            self._resize(USUAL_NODES)
        count = len(roots.poses)
        records = self.arrays.nodes[1 : count + 1]
        records.view(np.uint8)[:] = 0
        records["x"], records["y"], records["yaw"] = roots.poses.T
        records["g"] = roots.costs
        records["gear"] = roots.gears or ANY_GEAR
        self.arrays.tally[0] = count + 1, count, 0, 0, 0, 0.0, np.inf

    def make_room(self, more_nodes: int) -> None:
        needed = len(self.nodes) + more_nodes
        if needed > len(self.arrays.nodes):
            self._resize(2 * needed)

    def gap_to(self, pose: Pose) -> float:
        """From the nearest position that it has reached."""
        return np.hypot(self.nodes["x"][1:] - pose[0], self.nodes["y"][1:] - pose[1]).min()

    def branch(self, node: int) -> list[int]:
        """From a node back to its root."""
        parents, nodes = self.arrays.nodes["parent"], []
        while node != TRUNK:
            nodes.append(node)
            node = parents.item(node)
        return nodes

    def links(self, branch: list[int], towards_root: bool) -> Array:
        """Along a branch, to its root or from there."""
        records = self.arrays.nodes[branch]
        has_moved = (records["length"] != 0) | (records["turn"] != 0) | (records["sideways"] != 0)
        records = records[has_moved | (records["parent"] == TRUNK)]
        records = records if towards_root else records[::-1]
        moving = records[:-1] if towards_root else records[1:]
        links = np.zeros(len(records), LINK)
        links["pose"] = poses_of(records)
        for column, name in enumerate(("length", "turn", "sideways")):
            links["motions"][:-1, 0, column] = moving[name]
        return links

    def _resize(self, count: int) -> None:
        nodes = np.zeros(count, POSE_NODE)
        kept = self.nodes[:count]
        nodes[: len(kept)].view(np.uint8)[:] = kept.view(np.uint8)
        self.arrays = self.arrays._replace(nodes=nodes)
        self.engine.resize(count)
