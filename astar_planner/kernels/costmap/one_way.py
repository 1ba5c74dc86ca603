"""Sets of headings, as bits. Headings count anticlockwise from the grid's x axis.

Bits 0 to 7 are exactly the eight directions of a grid step. The other 24 are the open sectors of
15 degrees between them, for lines at any angle. A sector is forbidden if any part of it is.
"""

import math

import numpy as np

from astar_planner.kernels.compiler import inline, kernel, subroutine
from astar_planner.model.arrays import Array, WrongWays

SECTOR = math.tau / 24
EXACT = 1e-6  # radians; a heading this near a grid direction, or a right angle, is on it
COS, SIN = np.cos(np.arange(25) * SECTOR), np.sin(np.arange(25) * SECTOR)  # of the sectors' edges


@subroutine
def heading_bit(dx: float, dy: float) -> int:
    """0 for a step that goes nowhere."""
    if dx * dx + dy * dy < 1e-12:
        return 0
    sectors = math.atan2(dy, dx) / SECTOR + 24
    eighths = math.floor(sectors / 3 + 0.5)
    if abs(sectors - 3 * eighths) * SECTOR < EXACT:
        return 1 << (eighths & 7)
    return 256 << int(sectors) % 24


@subroutine
def against_and_along(yaw: float) -> tuple[int, int]:
    """The headings that may have a component against `yaw`, and those that surely go along it."""
    against = along = 0
    x, y = math.cos(yaw), math.sin(yaw)
    for direction in range(8):
        component = COS[3 * direction] * x + SIN[3 * direction] * y
        against |= (component < -EXACT) << direction
        along |= (component > EXACT) << direction
    for sector in range(24):
        least = min(COS[sector] * x + SIN[sector] * y, COS[sector + 1] * x + SIN[sector + 1] * y)
        against |= (least < -EXACT) << (8 + sector)
        along |= (least >= -EXACT) << (8 + sector)
    return against, along


@kernel
def paint_lanes(lanes: Array, is_one_way: Array, reach: float, wrong_ways: WrongWays) -> None:
    """Within `reach` of a one-way lane, forbid going against it, unless a lane there allows that.

    A lane is the x and y of its two ends, with the centre of `wrong_ways[0, 0]` at (0, 0).
    """
    for allowing in (False, True):
        for index in range(len(lanes)):
            x, y, dx, dy = lanes[index, 0], lanes[index, 1], lanes[index, 2], lanes[index, 3]
            dx, dy = dx - x, dy - y
            if not (allowing or is_one_way[index]) or not (dx or dy):
                continue
            against, along = against_and_along(math.atan2(dy, dx))
            added, kept = (0, along ^ 0xFFFFFFFF) if allowing else (against, 0xFFFFFFFF)
            top, bottom = math.ceil(min(y, y + dy) - reach), math.floor(max(y, y + dy) + reach)
            for row in range(max(top, 0), min(bottom + 1, len(wrong_ways))):
                left, right = _span(dx, dy, row - y, reach)
                cells = wrong_ways[row, max(math.ceil(x + left), 0) : max(int(x + right + 1), 0)]
                for col in range(len(cells)):
                    cells[col] = cells[col] & kept | added


@inline
def _span(dx: float, dy: float, y: float, reach: float) -> tuple[float, float]:
    """The least and greatest x at height `y` within `reach` of the line from (0, 0) to (dx, dy)."""
    # Of the discs along the line, the one that reaches furthest touches where its side does.
    rise = reach * dx / math.sqrt(dx * dx + dy * dy) * math.copysign(1.0, dy)
    left, right = np.inf, -np.inf
    for side in (-1.0, 1.0):
        share = min(max((y + side * rise) / dy, 0.0), 1.0) if dy else 1.0 * (side * dx > 0)
        x = share * dx + side * math.sqrt(max(reach**2 - (y - share * dy) ** 2, 0.0))
        left, right = min(left, x), max(right, x)
    return left, right
