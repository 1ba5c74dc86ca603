"""What a grid search remembers of each cell: its record, and its jumps (kernels/grid/jumps.py)."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels import cells
from astar_planner.kernels.astar import node_type
from astar_planner.kernels.grid.jumps import Span, measure_each
from astar_planner.model.arrays import Array, Weights
from astar_planner.search.deadline import Deadline

CACHE_LINE = 64
MOVE = np.uint16


class SearchMemory(NamedTuple):
    """What a `GridSearch` would otherwise fill in as it goes."""

    jumps: Array  # [row, col, direction // 2]
    nodes: Array

    @classmethod
    def measured(cls, weights: Weights, rules: Array, deadline: Deadline) -> "SearchMemory":
        jumps = aligned_zeros(4 * weights.size, deadline).view(np.int8).reshape(-1, 4)
        offsets = cells.ROW_STEP * weights.shape[1] + cells.COL_STEP
        for direction in range(0, 8, 2):
            against = range(weights.size)[:: -1 if offsets[direction] > 0 else 1]
            for part in deadline.slices(weights.size):
                nodes = Span(against[part].start, against[part].stop, against.step)
                measure_each(weights.ravel(), offsets, rules, jumps, direction, nodes)
        records = aligned_zeros(node_type(MOVE).itemsize * weights.size, deadline)
        return cls(jumps.reshape(*weights.shape, 4), records)


def aligned_zeros(size: int, deadline: Deadline) -> Array:
    """`size` bytes that begin on a cache line."""
    memory = np.empty(size + CACHE_LINE, np.uint8)
    # NumPy 1 asks for huge pages only for `empty`; and this way no search waits for a page.
    for part in deadline.slices(len(memory)):
        memory[part] = 0
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size]
