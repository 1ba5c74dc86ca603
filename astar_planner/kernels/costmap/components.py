"""Connected regions, found on runs of free cells rather than on single cells.

Without corner cutting, two cells are connected exactly when they are 4-connected.
"""

import numpy as np

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Array, Cells, Flags


@kernel
def find_edges(
    flags: Flags, forbidden: int, stale_rows: Array, old: Array, words: Array, edges: Array
) -> int:
    """The nodes at which a run starts or ends, as far as they fit. Returns how many there are.

    Those of a row that is not stale are copied from `old`. The border ends every run in its row.
    `words` is scratch: zeroed uint64s with a byte for each column, so that eight are read at once.
    """
    stride = flags.shape[1]
    mask = np.uint8(forbidden)
    is_edge = words.view(np.uint8)
    count = read = 0
    for row in range(len(flags)):
        while read < len(old) and old[read] < (row + 1) * stride:
            if not stale_rows[row]:
                count = _append(edges, count, old[read])
            read += 1
        if not stale_rows[row]:
            continue
        cells = flags[row]
        onward = cells[1:]
        for col in range(len(onward)):
            is_edge[col] = (np.uint8(cells[col] & mask) == 0) != (np.uint8(onward[col] & mask) == 0)
        for word in range(len(words)):
            if words[word]:
                for col in range(8 * word, 8 * word + 8):
                    if is_edge[col]:
                        count = _append(edges, count, row * stride + col + 1)
    return count


@inline
def _append(edges: Array, count: int, node: int) -> int:
    if count < len(edges):
        edges[count] = node
    return count + 1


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
