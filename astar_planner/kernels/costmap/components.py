"""Connected regions, found on runs of free cells rather than on single cells.

Without corner cutting, two cells are connected exactly when they are 4-connected.
"""

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Array, Cells


@kernel
def label_runs(starts: Array, ends: Array, stride: int, labels: Array) -> int:
    """Number the regions from 1, by union-find over runs that touch. Returns their count."""
    below = 0
    for run in range(len(starts)):
        labels[run] = run
        while ends[below] + stride <= starts[run]:
            below += 1
        other = below
        while starts[other] + stride < ends[run]:
            mine, theirs = _root(labels, run), _root(labels, other)
            labels[max(mine, theirs)] = min(mine, theirs)
            other += 1
    count = 0
    for run in range(len(starts)):  # a run's parent precedes it, so it is numbered already
        if labels[run] == run:
            count += 1
            labels[run] = count
        else:
            labels[run] = labels[labels[run]]
    return count


@inline
def _root(parents: Cells, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run
