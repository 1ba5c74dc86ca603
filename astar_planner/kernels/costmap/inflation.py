"""Weights and flags from cell codes, for any window of the map.

Distances run from a cell's centre to the nearest inflated square. In half cells they are whole
numbers, and their squares split into a part along the column and a part along the row.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import INFLATED, is_obstacle
from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Array, Codes, Flags, Weights

FLAG_BITS = 8


class CostModel(NamedTuple):
    """Tables of `weight << FLAG_BITS | flags`. A cell has the greater weight and all the flags."""

    by_code: Array
    by_distance: Array  # indexed by the squared distance in half cells; the last is "far"
    reach: int  # in cells: obstacles farther along a row or column have no effect
    keeps_distances: bool


@kernel
def inflate(
    codes: Codes,
    model: CostModel,
    top: int,
    left: int,
    vertical: Array,
    along_row: Array,
    weights: Weights,
    flags: Flags,
    distances: Array,
) -> None:
    """Fill the window at (`top`, `left`) of the bordered `weights`, `flags` and `distances`.

    `vertical` is scratch for the window's rows and `reach` more columns on each side.
    `along_row` is two more such rows.
    """
    rows, cols = len(vertical), vertical.shape[1] - 2 * model.reach
    _vertical_distances(codes, model, top, left - model.reach, vertical, along_row[0])
    squared, nearest = along_row[0], along_row[1, :cols]
    far = np.int32(len(model.by_distance) - 1)
    for row in range(rows):
        _square_gaps(vertical[row], squared)
        _nearest_along_row(squared, model.reach, far, nearest)
        code_row = codes[top + row, left:]
        weight_row, flag_row = weights[top + row, left:], flags[top + row, left:]
        for col in range(cols):
            own = model.by_code[code_row[col]]
            near = model.by_distance[np.uint32(nearest[col])]
            weight_row[col] = max(own, near) >> FLAG_BITS
            flag_row[col] = (own | near) & 255
        for col in range(cols * model.keeps_distances):
            distances[top + row, left + col] = nearest[col]


@inline
def _vertical_distances(
    codes: Codes, model: CostModel, top: int, left: int, vertical: Array, running: Array
) -> None:
    """Rows from each cell to the nearest inflated one in its column: a sweep up, a sweep down."""
    height, width = codes.shape
    first, end = max(left, 0), min(left + vertical.shape[1], width)
    beyond = np.int32(model.reach + 1)
    bottom = top + len(vertical)
    low, high = max(top - model.reach, 0), min(bottom + model.reach, height)
    for row in range(len(vertical)):
        for col in range(vertical.shape[1]):
            vertical[row, col] = beyond
    for start, stop, step in ((low, bottom, 1), (high - 1, top - 1, -1)):
        for col in range(end - first):
            running[col] = beyond
        for row in range(start, stop, step):
            values = codes[row, first:end]
            for col in range(end - first):
                running[col] = 0 if is_obstacle(values[col], INFLATED) else running[col] + 1
            if top <= row < bottom:
                found = vertical[row - top, first - left :]
                for col in range(end - first):
                    found[col] = min(found[col], running[col])


@inline
def _square_gaps(distances: Array, squared: Array) -> None:
    for col in range(len(distances)):
        gap = max(np.int32(2 * distances[col] - 1), np.int32(0))
        squared[col] = gap * gap


@inline
def _nearest_along_row(squared: Array, reach: int, far: np.int32, nearest: Array) -> None:
    for col in range(len(nearest)):
        nearest[col] = far
    for shift in range(reach + 1):
        gap_squared = np.int32(max(2 * shift - 1, 0) ** 2)
        before, after = squared[reach - shift :], squared[reach + shift :]
        for col in range(len(nearest)):
            nearest[col] = min(nearest[col], np.int32(min(before[col], after[col]) + gap_squared))
