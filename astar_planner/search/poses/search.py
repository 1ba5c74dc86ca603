"""A* over poses, from both ends in turns. In grid coordinates."""

import math
import sys
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import polygon_of
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.outline import outline_of
from astar_planner.kernels import astar
from astar_planner.kernels.poses.block_space import Guide
from astar_planner.kernels.poses.links import LINK
from astar_planner.kernels.poses.meeting import MEETING, Trees
from astar_planner.kernels.poses.motion_checks import MotionChecker, price_straights
from astar_planner.kernels.poses.motions import MotionRules
from astar_planner.kernels.poses.space import Lattice, PoseSpace
from astar_planner.kernels.poses.tree import TRUNK
from astar_planner.model.arrays import Array, Costs, GridPoses, WrongWays
from astar_planner.motion import motion_model
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import GO_ON
from astar_planner.search.grid import Exploration
from astar_planner.search.poses.guide import Guides
from astar_planner.search.poses.lattice import checker_on, lattice_for
from astar_planner.search.poses.reach import Reach
from astar_planner.search.poses.tree import Roots, Tree
from astar_planner.settings import Settings

FIRST_TURN, LONGEST_TURN = 24, 1000  # expansions; longer turns spend less in Python, and overshoot
LONGEST_FLOOD_TURN = 20_000
# A search that has taken about as long as a flood over headings would asks for one.
LEAST_BEFORE_FLOOD, CELLS_PER_EXPANSION = 500, 500
SECOND_THOUGHTS = 300  # the least for which a way that has been found may still be bettered
FROM_THE_TRUNK = np.array([TRUNK], np.int64)
NO_ROOTS = Roots.at(np.empty((0, 3)))


class Way(NamedTuple):
    links: Array
    start_root: int
    goal_root: int


class Failure(Enum):
    NO_FIT = auto()  # at the goal
    TOO_NARROW = auto()  # or one-way, even for the widest disc in the body
    START_SHUT_IN = auto()
    GOAL_SHUT_IN = auto()
    START_WALLED_IN = auto()  # however the body were moved
    GOAL_WALLED_IN = auto()
    GAVE_UP = auto()


WALLED_IN = Failure.START_WALLED_IN, Failure.GOAL_WALLED_IN


class PoseSearch:
    def __init__(self, costmap: Costmap, settings: Settings, wrong_ways: WrongWays) -> None:
        self._resolution = costmap.resolution
        self.model = motion_model(settings, costmap.resolution)
        self.checker = checker_on(costmap, settings, self.model.rules, wrong_ways)
        outline = outline_of(settings, costmap.resolution)
        self.guides = Guides(self.checker, outline)
        self.lattice = lattice_for(self.model, outline.anchor)
        self.reach = Reach(costmap.codes, polygon_of(settings, costmap.resolution))
        self.trees = Tree(), Tree()
        self._meeting = np.zeros(1, MEETING)
        self._bridge = np.zeros(1, LINK)

    def forget(self) -> None:
        """After a change to the costmap."""
        self.guides.forget()
        self.reach.forget()

    def fitting(self, poses: GridPoses) -> Array:
        """Whether the robot is clear at each."""
        return np.isfinite(self.straight_costs(poses, 0.0))

    def straight_costs(self, starts: GridPoses, length: float) -> Costs:
        """Of driving straight on from each, or back if `length` is negative."""
        costs = np.empty(len(starts))
        price_straights(self.checker, np.ascontiguousarray(starts), length, costs)
        return costs

    def connect(
        self,
        starts: Roots,
        goals: Roots,
        deadline: Deadline,
        effort: int = sys.maxsize,
        rules: MotionRules | None = None,
    ) -> Way | Failure:
        """A way between two sets of clear poses. Other `rules` must have the same radius."""
        guides = []
        for end, (roots, targets) in enumerate([(starts, goals), (goals, starts)]):
            guide = self.guides.begin(end, roots.poses, targets.poses, deadline)
            if guide is None:
                return Failure.TOO_NARROW
            guides.append(_with(guide, self.checker._replace(rules=rules)) if rules else guide)
            self.trees[end].plant(roots)
        self._meeting["cost"] = np.inf
        spent = 0
        is_new = True
        flood_after = LEAST_BEFORE_FLOOD + self.reach.cells_to_do // CELLS_PER_EXPANSION
        while spent < effort:
            turn = min(FIRST_TURN + spent // 8, LONGEST_TURN)
            # If an end is shut in, it is the one whose tree has been fewer places.
            places = [tree.count_of("places") + FIRST_TURN for tree in self.trees]
            for end, guide in enumerate(guides):
                own_turn = math.ceil(turn * (min(places) / places[end]) ** 2)
                status = self._grow(guide, self.lattice, end, is_new, own_turn, deadline)
                if status != astar.PAUSED:
                    return self._way() or (Failure.GOAL_SHUT_IN if end else Failure.START_SHUT_IN)
            is_new = False
            before = spent
            spent = max(tree.count_of("expanded") for tree in self.trees)
            if self._meeting["cost"][0] < np.inf:
                effort = min(effort, spent + max(spent, SECOND_THOUGHTS))
            elif before < flood_after <= spent and (why := self.walled_in(starts, goals, deadline)):
                return why
        return self._way() or Failure.GAVE_UP

    def walled_in(self, starts: Roots, goals: Roots, deadline: Deadline) -> Failure | None:
        end = self.reach.shut_end(starts.poses, goals.poses, deadline)
        return None if end is None else WALLED_IN[end]

    def flood(self, lattice: Lattice, roots: Roots, deadline: Deadline) -> Iterator[Array]:
        """Grows the first tree evenly. Yields the nodes that each turn closes, cheapest first."""
        tree = self.trees[0]
        guide = _with(self.guides.idle(), self.checker)
        tree.plant(roots)
        self.trees[1].plant(NO_ROOTS)
        self._meeting["cost"] = np.inf
        is_seen = np.empty(0, bool)
        status = astar.PAUSED
        while status == astar.PAUSED:
            turn = min(FIRST_TURN + len(is_seen) // 4, LONGEST_FLOOD_TURN)
            status = self._grow(guide, lattice, 0, not len(is_seen), turn, deadline)
            is_new = tree.nodes["is_closed"].copy()
            is_new[: len(is_seen)] &= ~is_seen
            is_seen = tree.nodes["is_closed"].copy()
            new = np.flatnonzero(is_new)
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
        tree.make_room(turn * (len(guide.space.checker.rules.primitives) + 1))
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
        return Way(
            np.concatenate([first, last]), start_root=outward[-1] - 1, goal_root=inward[-1] - 1
        )


def _with(guide: Guide, checker: MotionChecker) -> Guide:
    return guide._replace(space=guide.space._replace(checker=checker))
