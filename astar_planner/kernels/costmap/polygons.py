"""The cells that a polygon overlaps, in time that follows its outline and with no more memory."""

import math

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Array, GridPoints

GRAZE = 1e-6  # cells; an edge that rounding puts this far into a cell only touches it
FLIPS = 1  # from this cell on, a row's centres are on the other side of the outline
CROSSED = 2  # an edge runs through this cell


@kernel
def paint_polygon(starts: GridPoints, ends: GridPoints, cells: Array) -> None:
    """In zeroed bytes, write 1 where the polygon with these edges covers any part of the cell."""
    for edge in range(len(starts)):
        if starts[edge, 1] <= ends[edge, 1]:
            _trace_edge(starts[edge], ends[edge], cells)
        else:
            _trace_edge(ends[edge], starts[edge], cells)
    for row in cells:
        is_inside = 0
        for col in range(len(row)):
            is_inside ^= row[col] & FLIPS
            row[col] = is_inside or row[col] >= CROSSED


@inline
def _trace_edge(low: Array, high: Array, cells: Array) -> None:
    rows, cols = cells.shape
    for row in range(max(math.floor(low[1] + GRAZE), 0), min(math.ceil(high[1] - GRAZE), rows)):
        enters = low[0] if low[1] >= row + GRAZE else _x_at(low, high, row + GRAZE)
        leaves = high[0] if high[1] <= row + 1 - GRAZE else _x_at(low, high, row + 1 - GRAZE)
        first = math.floor(min(enters, leaves) + GRAZE)
        end = math.ceil(max(enters, leaves) - GRAZE)
        for col in range(max(first, 0), min(end, cols)):
            cells[row, col] |= CROSSED
        if low[1] <= row + 0.5 < high[1]:
            col = max(math.ceil(_x_at(low, high, row + 0.5) - 0.5), 0)
            if col < cols:
                cells[row, col] ^= FLIPS


@inline
def _x_at(low: Array, high: Array, y: float) -> float:
    return low[0] + (y - low[1]) * (high[0] - low[0]) / (high[1] - low[1])
