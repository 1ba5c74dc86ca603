"""Costs from one place to everywhere. Each thread needs a `Flood` of its own."""

from collections.abc import Iterator

import numpy as np

from astar_planner.costmap.traffic import NO_STEP_RULES
from astar_planner.kernels import cells
from astar_planner.kernels.grid.flood import (
    ANY_WAY,
    BUCKET,
    EXPANDED,
    HELD,
    HIGHEST_NODE,
    LOWEST_NODE,
    Bridges,
    FloodSpace,
    Front,
    spread,
)
from astar_planner.model.arrays import Array, Nodes, Weights
from astar_planner.search.deadline import Deadline
from astar_planner.settings import Settings

NO_NODES, NO_BYTES = np.empty(0, np.int64), np.empty(0, np.uint8)
NO_BRIDGES = Bridges(NO_BYTES, NO_NODES, NO_NODES, NO_NODES)
FIRST_SLICE = 2_000  # entries; few, so that a flood to a near goal stops soon
LONGEST_SLICE = 100_000  # a millisecond or two; fewer would cost more in calls
FIRST_CAPACITY = 4096  # of a bucket; it doubles when needed
BUCKETS = 64  # more refile fewer dear steps, and take more memory
FINE_STEPS = 13860, 19601  # their ratio is sqrt(2) to 2e-9
UNITS_PER_CELL = 2 * cells.BASE_WEIGHT * FINE_STEPS[0]


def flood_space(
    weights: Weights, settings: Settings, step_lengths: tuple[int, int] = FINE_STEPS
) -> FloodSpace:
    offsets = cells.ROW_STEP * weights.shape[1] + cells.COL_STEP
    bits = (2 * cells.BASE_WEIGHT * step_lengths[0]).bit_length() - 1
    diagonals = settings.connectivity == 8
    return FloodSpace(
        weights.ravel(), offsets, diagonals, step_lengths, bits, NO_STEP_RULES, NO_BRIDGES, 8
    )


class Flood:
    """`costs` has a whole number for each node: `unreached`, the type's greatest, caps them."""

    def __init__(self, size: int, cost_type: type = np.int64) -> None:
        self.unreached: int = np.iinfo(cost_type).max
        self.costs: Array = np.full(size, self.unreached, cost_type)
        buckets = np.empty((BUCKETS, FIRST_CAPACITY), np.uint32)
        self._front = Front(buckets, np.zeros(BUCKETS, np.uint32), np.zeros(6, np.int64))
        self._touched = slice(0)

    def spreading(self, space: FloodSpace, sources: Nodes, deadline: Deadline) -> Iterator[int]:
        """Floods a slice at a time. After each it yields the cost below which `costs` are final."""
        self.costs[self._touched] = self.costs[len(space.weights) :] = self.unreached
        self.costs[sources] = 0
        self._touched = slice(None)
        while self._front.buckets.shape[1] < len(sources):
            self._enlarge()
        buckets, counts, progress = self._front
        buckets[0, : len(sources)] = sources << 3 | ANY_WAY
        counts[:] = progress[:] = 0
        counts[0] = progress[HELD] = len(sources)
        progress[LOWEST_NODE] = sources.min(initial=len(self.costs))
        progress[HIGHEST_NODE] = sources.max(initial=0)
        budget = FIRST_SLICE
        rim = space.offsets[1]
        while progress[HELD]:
            deadline.check()
            if not spread(space, self.costs, self._front, budget):
                self._enlarge()
            elif not progress[EXPANDED]:
                self._skip_empty_laps(space)
            self._touched = slice(progress[LOWEST_NODE] - rim, progress[HIGHEST_NODE] + rim + 1)
            budget = min(budget + budget // 4, LONGEST_SLICE)
            yield progress.item(BUCKET) << space.bucket_bits if progress[HELD] else self.unreached

    def run(
        self, space: FloodSpace, sources: Nodes, deadline: Deadline, goals: Nodes | None = None
    ) -> Array:
        """Floods all that it can reach, or until the `goals` have their costs. Returns `costs`."""
        for final_below in self.spreading(space, sources, deadline):
            if goals is not None and not len(goals := goals[self.costs[goals] >= final_below]):
                break
        return self.costs

    def _skip_empty_laps(self, space: FloodSpace) -> None:
        """All that waits is far ahead, at the end of some very dear lane."""
        buckets, counts, progress = self._front
        nodes = buckets[np.arange(buckets.shape[1]) < counts[:, None]] >> 3
        ahead = (self.costs[nodes] >> space.bucket_bits) - progress[BUCKET]
        if len(ahead := ahead[ahead >= 0]):
            progress[BUCKET] += max(ahead.min() // BUCKETS - 1, 0) * BUCKETS

    def load(self, space: FloodSpace) -> None:
        """Compile or load the kernel on this thread. A deadline cannot see another one do that."""
        spread(space, self.costs, self._front, 0)

    def _enlarge(self) -> None:
        self._front = self._front._replace(buckets=np.tile(self._front.buckets, 2))


def node_count(space: FloodSpace) -> int:
    return max(len(space.weights), len(space.bridges.leave_from))
