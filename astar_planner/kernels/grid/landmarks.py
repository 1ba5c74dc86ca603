"""Where to put landmarks."""

import numpy as np

from astar_planner.kernels.compiler import kernel
from astar_planner.model.arrays import Array, Nodes


@kernel
def move_on(
    costs: Array,
    runs: tuple[Array, Array, Array],
    nearest: Array,
    total: Array,
    landmarks: Nodes,
    scores: Array,
) -> None:
    """Given the `costs` from `landmarks`, one per region, choose the next ones.

    A good landmark is far from its `nearest` fellow, and on the rim, where the `total` of the
    costs to all of them is high: only queries that point at a landmark gain from it.
    """
    starts, ends, labels = runs
    for run in range(len(starts)):
        region = labels[run] - 1
        best, landmark = scores[region], landmarks[region]
        for index in range(starts[run], ends[run]):
            node = np.uintp(index)
            cost = np.float32(costs[node])
            nearest[node] = min(nearest[node], cost)
            total[node] += cost
            score = nearest[node] * np.float64(total[node]) ** 5
            if score > best:
                best, landmark = score, index
        scores[region], landmarks[region] = best, landmark
