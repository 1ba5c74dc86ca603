"""Bookkeeping for landmark tables."""

import numpy as np

from astar_planner.kernels.compiler import kernel
from astar_planner.model.arrays import (
    Array,
)

# Capping a cost keeps every difference a lower bound.
COST_CAP = np.iinfo(np.int32).max
PREFERENCE_FOR_THE_RIM = 5


@kernel
def record_and_move_on(
    nodes: Array,
    runs: tuple[Array, Array, Array],
    table: Array,
    column: int,
    nearest: Array,
    total: Array,
    landmarks: Array,
    scores: Array,
) -> None:
    """Copy a flood from `landmarks`, one per region, into a column, and choose the next ones.

    A good landmark is far from its `nearest` fellow, and on the rim, where the `total` of the
    costs to all of them is high: only queries that point at a landmark gain from it.
    """
    starts, ends, labels = runs
    for run in range(len(starts)):
        region = labels[run] - 1
        for node in range(starts[run], ends[run]):
            cost = nodes[node]["g"]
            table[node, column] = np.int32(min(cost, COST_CAP))
            nearest[node] = min(nearest[node], cost)
            total[node] += cost
            score = nearest[node] * np.float64(total[node]) ** PREFERENCE_FOR_THE_RIM
            if score > scores[region]:
                scores[region], landmarks[region] = score, node
