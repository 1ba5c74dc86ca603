"""Runs the A* kernel in slices, so that a deadline, a cancel or Ctrl-C can get in."""

import sys
from typing import Any

import numpy as np

from astar_planner.kernels import astar
from astar_planner.kernels.compiler import specialised
from astar_planner.kernels.open_list import enlarged, new_open_list, size, waiting_entries
from astar_planner.model.arrays import Array, Nodes
from astar_planner.search.deadline import Deadline

EXPANSIONS_PER_SLICE = 20_000  # a millisecond or two on a grid; fewer would cost more in calls
LAST_SEARCH_ID = 65535
GO_ON = np.empty(0, np.int64)
_ADVANCE: dict[type, Any] = {}  # the loop, compiled for each kind of space


class SearchEngine:
    """The memory of one search at a time. Work follows the search, not the number of nodes."""

    def __init__(
        self,
        node_count: int,
        move_type: type,
        most_successors: int,
        buckets_per_cost: float = 0.0,
        expansions_per_slice: int = EXPANSIONS_PER_SLICE,
    ) -> None:
        self.nodes = np.zeros(node_count, astar.node_type(move_type))
        successors = np.zeros(most_successors, astar.SUCCESSOR)
        self._work = astar.Workspace(self.nodes, successors, new_open_list(buckets_per_cost))
        self._expansions_per_slice = expansions_per_slice
        self._search_id = 0
        self.expanded = 0

    def run(
        self, space: Any, starts: Nodes, goal: int, deadline: Deadline, effort: int = sys.maxsize
    ) -> bool:
        """Whether the goal was reached within `effort` expansions. NO_GOAL makes it a flood.

        `starts` must be a contiguous array of int64.
        """
        return self.advance(space, starts, goal, deadline, effort) == astar.FOUND

    def advance(self, space: Any, starts: Nodes, goal: int, deadline: Deadline, effort: int) -> int:
        """As `run`, but returns the status. With GO_ON for `starts`, a paused search goes on."""
        if starts is not GO_ON:
            if self._search_id == LAST_SEARCH_ID:
                self.nodes["search_id"] = self._search_id = 0
            self._search_id += 1
        while len(self._work.open_list.entries) <= len(starts):
            self._enlarge()
        if type(space) not in _ADVANCE:
            _ADVANCE[type(space)] = specialised(astar.advance, space, self._work, 0, GO_ON, 0, 0)
        advance = _ADVANCE[type(space)]
        self.expanded = 0
        while self.expanded < effort:
            deadline.check()
            budget = min(self._expansions_per_slice, effort - self.expanded)
            status, count = advance(space, self._work, self._search_id, starts, goal, budget)
            self.expanded += count
            starts = GO_ON
            deadline.expansions += count
            if status == astar.OUT_OF_ROOM:
                self._enlarge()
            elif status != astar.PAUSED:
                return status
        return astar.PAUSED

    def lend(self, entries: int) -> tuple[astar.Workspace, int]:
        """The workspace and search id, for a kernel to go on with, with room for more `entries`."""
        while len(self._work.open_list.entries) < size(self._work.open_list) + entries:
            self._enlarge()
        return self._work, self._search_id

    def resize(self, node_count: int) -> None:
        """For a space that makes its nodes as it goes."""
        nodes = np.zeros(node_count, self.nodes.dtype)
        kept = self.nodes[:node_count]
        nodes[: len(kept)] = kept
        self.move_into(nodes)

    def move_into(self, memory: Array) -> None:
        """Keep the node records in these zeroed bytes from now on."""
        self.nodes = memory.view(self.nodes.dtype)
        self._work = self._work._replace(nodes=self.nodes)

    def reached(self) -> tuple[Array, Array]:
        """The nodes that the last search reached, and whether each is still open."""
        reached = np.flatnonzero(self.nodes["search_id"] == self._search_id)
        waiting = waiting_entries(self._work.open_list)
        current = waiting["g"] == self.nodes["g"][waiting["node"]]
        return reached, np.isin(reached, waiting["node"][current])

    def _enlarge(self) -> None:
        self._work = self._work._replace(open_list=enlarged(self._work.open_list))
