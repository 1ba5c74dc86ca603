"""A* over poses, from both ends in turns. In grid coordinates."""

import sys
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.outline import outline_of
from astar_planner.kernels import astar
from astar_planner.kernels.poses.block_space import Guide
from astar_planner.kernels.poses.driving import Driver, find_fitting
from astar_planner.kernels.poses.links import LINK
from astar_planner.kernels.poses.meeting import MEETING, Trees
from astar_planner.kernels.poses.space import Lattice, PoseSpace
from astar_planner.kernels.poses.tree import TRUNK
from astar_planner.model.arrays import Array, GridPoses, WrongWays
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import GO_ON
from astar_planner.search.grid import Exploration
from astar_planner.search.poses.driver import driver_on, lattice_for
from astar_planner.search.poses.guide import Guides
from astar_planner.search.poses.tree import Roots, Tree
from astar_planner.settings import Settings

FIRST_TURN, LONGEST_TURN = 24, 1000  # expansions
SECOND_THOUGHTS = 300  # the least for which a way that has been found may still be bettered
FROM_THE_TRUNK = np.array([TRUNK], np.int64)
NO_ROOTS = Roots.at(np.empty((0, 3)))


class Way(NamedTuple):
    links: Array
    roots: tuple[int, int]  # which pose of each end it has


class Failure(Enum):
    NO_FIT = auto()  # at the goal
    TOO_NARROW = auto()  # or one-way, even for the widest disc in the body
    START_SHUT_IN = auto()
    GOAL_SHUT_IN = auto()
    GAVE_UP = auto()


class PoseSearch:
    def __init__(self, costmap: Costmap, settings: Settings, wrong_ways: WrongWays) -> None:
        self.driver, self._resolution = driver_on(costmap, settings, wrong_ways), costmap.resolution
        outline = outline_of(settings, costmap.resolution)
        self._anchor, self.guides = outline.anchor, Guides(self.driver, outline)
        self.lattice = lattice_for(self.driver, self._anchor)
        self.trees = Tree(), Tree()
        self._meeting, self._bridge = np.zeros(1, MEETING), np.zeros(1, LINK)

    def fitting(self, poses: GridPoses) -> Array:
        """Whether the robot is clear at each."""
        fits = np.empty(len(poses), bool)
        find_fitting(self.driver, np.ascontiguousarray(poses), fits)
        return fits

    def connect(
        self,
        starts: Roots,
        goals: Roots,
        deadline: Deadline,
        effort: int = sys.maxsize,
        driver: Driver | None = None,
    ) -> Way | Failure:
        """A way between two sets of clear poses. Another `driver` may differ in its steering."""
        lattice = lattice_for(driver, self._anchor) if driver else self.lattice
        guides = []
        for end, (roots, targets) in enumerate([(starts, goals), (goals, starts)]):
            guide = self.guides.begin(end, roots.poses, targets.poses, deadline)
            if guide is None:
                return Failure.TOO_NARROW
            guides.append(_driven_by(guide, driver) if driver else guide)
            self.trees[end].plant(roots)
        self._meeting["cost"] = np.inf
        spent = 0
        while spent < effort:
            turn = min(FIRST_TURN + spent // 8, LONGEST_TURN)
            for end, guide in enumerate(guides):
                status = self._grow(guide, lattice, end, not spent, turn, deadline)
                if status != astar.PAUSED:
                    return self._way() or (Failure.GOAL_SHUT_IN if end else Failure.START_SHUT_IN)
            spent += turn
            if self._meeting["cost"][0] < np.inf:
                effort = min(effort, spent + max(spent, SECOND_THOUGHTS))
        return self._way() or Failure.GAVE_UP

    def flood(self, lattice: Lattice, start: GridPoses, deadline: Deadline) -> Iterator[Array]:
        """Grows the first tree evenly. Yields the nodes that each turn closes, cheapest first."""
        tree, guide = self.trees[0], _driven_by(self.guides.idle(), self.driver)
        tree.plant(Roots.at(start))
        self.trees[1].plant(NO_ROOTS)
        self._meeting["cost"] = np.inf
        seen, status = np.empty(0, np.int64), astar.PAUSED
        while status == astar.PAUSED:
            status = self._grow(
                guide, lattice, 0, not len(seen), FIRST_TURN + len(seen) // 2, deadline
            )
            closed = np.flatnonzero(tree.nodes["is_closed"])
            new, seen = np.setdiff1d(closed, seen, assume_unique=True), closed
            yield new[tree.nodes["g"][new].argsort(kind="stable")]

    def exploration(self) -> Exploration:
        """Of the last search, with an entry for each pose."""
        own = np.concatenate([tree.nodes[1:] for tree in self.trees])
        parents = np.concatenate([tree.nodes[tree.nodes["parent"][1:]] for tree in self.trees])
        parents = np.where(own["parent"] == TRUNK, own, parents)
        cells = (
            np.column_stack([each["y"], each["x"]]).astype(np.int64) for each in (own, parents)
        )
        g, h = own["g"] * self._resolution, own["h"] * self._resolution
        return Exploration(next(cells), next(cells), g, h, ~own["is_closed"])

    def _grow(
        self, guide: Guide, lattice: Lattice, end: int, is_new: bool, turn: int, deadline: Deadline
    ) -> int:
        tree, other = self.trees[end], self.trees[1 - end]
        tree.make_room(turn)
        trees = Trees(tree.arrays, other.arrays, end, self._meeting, self._bridge)
        starts = FROM_THE_TRUNK if is_new else GO_ON
        return tree.engine.advance(
            PoseSpace(guide, lattice, trees), starts, astar.NO_GOAL, deadline, turn
        )

    def _way(self) -> Way | None:
        cost, nodes = self._meeting[0]
        if cost == np.inf:
            return None
        outward, inward = map(Tree.branch, self.trees, nodes.tolist())
        first, last = self.trees[0].links(outward, False), self.trees[1].links(inward, True)
        first["motions"][-1] = self._bridge["motions"][0]
        return Way(np.concatenate([first, last]), (outward[-1] - 1, inward[-1] - 1))


def _driven_by(guide: Guide, driver: Driver) -> Guide:
    return guide._replace(space=guide.space._replace(driver=driver))
