"""Exactly which cells an update can affect."""

import numpy as np

from astar_planner.kernels.cells import INFLATED, OBSTACLE, is_obstacle
from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Codes


@kernel
def copy_changes(
    new: Codes, codes: Codes, top: int, left: int, reach: int
) -> tuple[int, int, int, int, int, int]:
    """Copy the inside of the bordered `new` into the window at (`top`, `left`) of the map's codes.

    Returns the window in which weights may change, and the top and bottom of the part in which
    cells may become blocked or unblocked. They may be empty, or reach beyond the map.
    """
    low = blocked_low = first = np.iinfo(np.int32).max
    high = blocked_high = end = 0
    for row in range(top, top + len(new) - 2):
        after, before = new[row - top + 1, 1:-1], codes[row + 1, left + 1 :]
        differences = inflating = np.uint8(0)
        for col in range(len(after)):
            differences = np.uint8(differences | after[col] ^ before[col])
            inflating = np.uint8(inflating | _moves_margin(after[col], before[col]))
        if not differences:
            continue
        margin = reach if inflating else 0
        low, high = min(low, row - margin), max(high, row + margin + 1)
        if differences & OBSTACLE or inflating:
            blocked_low = min(blocked_low, row - margin)
            blocked_high = max(blocked_high, row + margin + 1)
        for col in range(min(len(after), first - left + reach)):
            if after[col] != before[col]:
                first = min(first, left + col - reach * _moves_margin(after[col], before[col]))
        for col in range(len(after) - 1, max(end - left - reach, 0) - 1, -1):
            if after[col] != before[col]:
                end = max(end, left + col + 1 + reach * _moves_margin(after[col], before[col]))
        for col in range(len(after)):
            before[col] = after[col]
    return low, high, first, end, blocked_low, blocked_high


@inline
def _moves_margin(code: int, other_code: int) -> bool:
    return is_obstacle(code, INFLATED) != is_obstacle(other_code, INFLATED)
