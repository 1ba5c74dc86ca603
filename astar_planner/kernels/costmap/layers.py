"""Cell codes for a window of the map, from its occupancy, its live obstacles and a keepout mask.

`codes[0, 0]` is the cell at (`top`, `left`), which may lie beyond the map's edge.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import INSCRIBED, KEEPOUT, MARK, OBSTACLE, WALL
from astar_planner.kernels.compiler import inline, kernel, widen
from astar_planner.model.arrays import Array, Codes, Occupancy
from astar_planner.model.window import Window

GRAZE = 1e-4  # mask cells; squares that only share an edge do not overlap


class Legend(NamedTuple):
    """What the values of a map mean."""

    least_wall: int
    inscribed: int
    unknown_code: int
    off_map_code: int


class Placement(NamedTuple):
    """Where the centre of a map's cell (row, col) lies on a mask, in the mask's cells."""

    x: float
    y: float
    cos: float  # times the ratio of the resolutions, as is the sine
    sin: float


@kernel
def classify(
    occupancy: Occupancy, legend: Legend, marks: Array, top: int, left: int, codes: Codes
) -> None:
    """`marks` are flat indices of the occupancy."""
    rows, cols = occupancy.shape
    first, end = max(left, 0), min(left + codes.shape[1], cols)
    least_wall, inscribed = np.int8(legend.least_wall), np.int8(legend.inscribed)
    for row in range(len(codes)):
        codes[row, 0] = codes[row, -1] = legend.off_map_code
        if not 0 <= top + row < rows:
            for col in range(codes.shape[1]):
                codes[row, col] = legend.off_map_code
            continue
        values, own = occupancy[top + row, first:end], codes[row, first - left :]
        for col in range(len(values)):
            value = values[col]
            code = np.uint8(legend.unknown_code) if value < 0 else np.uint8(value)
            code = np.uint8(INSCRIBED) if value == inscribed else code
            own[col] = np.uint8(WALL) if value >= least_wall else code
    for mark in marks:
        row, col = mark // cols - top, mark % cols - left
        if 0 <= row < len(codes) and 0 <= col < codes.shape[1]:
            codes[row, col] = _with_obstacle(codes[row, col], MARK)


@kernel
def overlay_keepout(
    mask: Occupancy,
    threshold: int,
    placement: Placement,
    window: Window,
    top: int,
    left: int,
    codes: Codes,
) -> None:
    """Each cell of `window` takes the greatest mask value that it overlaps, however little."""
    cos, sin = placement.cos, placement.sin
    half_box = (abs(cos) + abs(sin)) / 2 - GRAZE
    for row in range(window.top, window.bottom):
        for col in range(window.left, window.right):
            x, y = placement.x + cos * col - sin * row, placement.y + sin * col + cos * row
            first, end = _overlapped(x, half_box, mask.shape[1])
            low, high = _overlapped(y, half_box, mask.shape[0])
            value = 0
            for mask_row in range(low, high):
                for mask_col in range(first, end):
                    value = max(value, widen(mask[np.uintp(mask_row), np.uintp(mask_col)]))
            if value:
                code = widen(codes[row - top, col - left])
                code = _with_obstacle(code, KEEPOUT) if value >= threshold else max(code, value)
                codes[row - top, col - left] = code


@inline
def _overlapped(centre: float, half_box: float, size: int) -> tuple[int, int]:
    return max(math.floor(centre - half_box), 0), min(math.floor(centre + half_box) + 1, size)


@inline
def _with_obstacle(code: int, kind: int) -> int:
    return widen(code) | kind if code > OBSTACLE else kind
