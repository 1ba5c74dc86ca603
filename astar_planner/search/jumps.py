"""The jumps of Jump Point Search, [row, col, direction // 2]: see kernels/grid/jumps.py."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels import cells
from astar_planner.kernels.astar import node_type
from astar_planner.kernels.grid.jumps import LONGEST_JUMP, Span, measure_each
from astar_planner.model.arrays import Array, Weights
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.memory import CACHE_LINE, HUGE_PAGE, aligned_zeros

MOVE = np.uint16
ALL_BUT_ONE_DIRECTION = tuple((np.eye(4, dtype=np.int8) - 1).view(np.int32).ravel())


class SearchMemory(NamedTuple):
    """What a `GridSearch` would otherwise fill in as it goes."""

    jumps: Array
    nodes: Array

    @classmethod
    def measured(
        cls, weights: Weights, rules: Array, on_huge_pages: bool, deadline: Deadline
    ) -> "SearchMemory":
        """Far-flung reads miss the address cache much less on huge pages."""
        jump_bytes = 4 * weights.size
        node_bytes = node_type(MOVE).itemsize * weights.size
        alignment = HUGE_PAGE if on_huge_pages else CACHE_LINE
        memory = aligned_zeros(jump_bytes + node_bytes, alignment, deadline)
        jumps = memory[:jump_bytes].view(np.int8).reshape(-1, 4)
        offsets = cells.ROW_STEP * weights.shape[1] + cells.COL_STEP
        for direction in range(0, 8, 2):
            against = range(weights.size)[:: -1 if offsets[direction] > 0 else 1]
            for part in deadline.slices(weights.size):
                nodes = Span(against[part].start, against[part].stop, against.step)
                measure_each(weights.ravel(), offsets, rules, jumps, direction, nodes)
        return cls(jumps.reshape(*weights.shape, 4), memory[jump_bytes:])


def forget_jumps(jumps: Array, windows: list[Window]) -> None:
    """Those that run through or beside windows whose weights changed."""
    by_cell = jumps.view(np.int32)[..., 0]
    for top, bottom, left, right in windows:
        # The arrays have a border, so these reach a cell beyond the window on each side.
        rows, cols = slice(top, bottom + 2), slice(left, right + 2)
        by_cell[rows, cols] = 0
        approaches = (
            by_cell[rows, max(left - LONGEST_JUMP, 0) : left],
            by_cell[max(top - LONGEST_JUMP, 0) : top, cols],
            by_cell[rows, cols.stop : cols.stop + LONGEST_JUMP],
            by_cell[rows.stop : rows.stop + LONGEST_JUMP, cols],
        )
        for approach, kept in zip(approaches, ALL_BUT_ONE_DIRECTION, strict=True):
            approach &= kept
