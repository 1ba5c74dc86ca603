"""What a grid search remembers of each cell: its record, and its jumps (kernels/grid/jumps.py)."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels import cells
from astar_planner.kernels.astar import node_type
from astar_planner.kernels.grid.jumps import LONGEST_JUMP, Span, measure_each
from astar_planner.model.arrays import Array, Weights
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline

CACHE_LINE = 64
MOVE = np.uint16
ALL_BUT_ONE_DIRECTION = tuple((np.eye(4, dtype=np.int8) - 1).view(np.int32).ravel())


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


def forget_jumps(jumps: Array, windows: list[Window]) -> None:
    """Those that run through or beside windows whose weights changed."""
    by_cell = jumps.view(np.int32)[..., 0]
    for top, bottom, left, right in windows:
        # The arrays have a border, so these reach a cell beyond the window on each side.
        rows = slice(top, bottom + 2)
        cols = slice(left, right + 2)
        by_cell[rows, cols] = 0
        approaches = (
            by_cell[rows, max(left - LONGEST_JUMP, 0) : left],
            by_cell[max(top - LONGEST_JUMP, 0) : top, cols],
            by_cell[rows, cols.stop : cols.stop + LONGEST_JUMP],
            by_cell[rows.stop : rows.stop + LONGEST_JUMP, cols],
        )
        for approach, kept in zip(approaches, ALL_BUT_ONE_DIRECTION, strict=True):
            approach &= kept


def aligned_zeros(size: int, deadline: Deadline) -> Array:
    """`size` bytes that begin on a cache line."""
    memory = np.empty(size + CACHE_LINE, np.uint8)
    # NumPy 1 asks for huge pages only for `empty`; and this way no search waits for a page.
    for part in deadline.slices(len(memory)):
        memory[part] = 0
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size]
