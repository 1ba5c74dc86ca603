"""Arrays that the processor can reach quickly."""

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.search.deadline import Deadline

CACHE_LINE = 64
HUGE_PAGE = 2**21
HUGE_PAGE_WASTE = 2 * HUGE_PAGE


def aligned_zeros(size: int, alignment: int, deadline: Deadline) -> Array:
    """`size` bytes. With HUGE_PAGE, the buffer is large enough for NumPy to ask for such pages."""
    memory = np.empty(size + -size % alignment + alignment, np.uint8)
    # NumPy 1 asks for huge pages only for `empty`; and this way no search waits for a page.
    for part in deadline.slices(len(memory)):
        memory[part] = 0
    start = -memory.ctypes.data % alignment
    return memory[start : start + size]
