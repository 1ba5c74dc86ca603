"""Where the way between two cells is cut. Arrays have a border; points are in grid coordinates."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.legs.endpoints import centre
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Point
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline


class Gap(NamedTuple):
    middle: Point
    width: float  # in cells


def first_opening(
    is_shut: Array, may_open: Array, room: Array, ends: tuple[Cell, Cell], deadline: Deadline
) -> Cell | None:
    """Open cells one by one, and return the one that joins the `ends`, if any does.

    Those with the most `room` open first, and among equals those that are most on the way.
    """
    stride = is_shut.shape[1]
    start, goal = ((row + 1) * stride + col + 1 for row, col in ends)

    def joins(nodes: Array) -> bool:
        deadline.check()
        flags = is_shut.astype(np.uint8)
        flags.flat[nodes] = 0
        regions = ConnectedComponents(flags, 1)
        return regions.of(start) == regions.of(goal) != 0

    if joins(np.empty(0, np.int64)):
        return None
    nodes = np.flatnonzero(is_shut & may_open)
    rows, cols = np.divmod(nodes, stride)
    detours = np.add(*(np.hypot(rows - 1 - row, cols - 1 - col) for row, col in ends))
    nodes = nodes[np.lexsort([detours, -room.flat[nodes]])]
    last = bisect_left(range(len(nodes)), True, key=lambda last: joins(nodes[: last + 1]))
    if last == len(nodes):
        return None
    row, col = divmod(nodes.item(last), stride)
    return row - 1, col - 1


def widest_gap(
    costmap: Costmap, radius: float, ends: tuple[Cell, Cell], deadline: Deadline
) -> Gap | None:
    """Of those that stop a disc, the one that comes nearest to letting it through.

    The costmap must keep its distances, to that radius at least.
    """
    is_floor = costmap.flags & cells.FORBIDDEN == 0
    is_shut = ~is_floor | (costmap.distances < 4 * radius**2)
    cell = first_opening(is_shut, is_floor, costmap.distances, ends, deadline)
    return cell and _gap_at(costmap, centre(cell), radius)


def _gap_at(costmap: Costmap, point: Point, radius: float) -> Gap | None:
    """Between the nearest obstacle and whatever faces it."""
    window = Window.around(np.array([point]) + 1, radius + 2, costmap.codes.shape)
    rows, cols = np.nonzero(cells.is_obstacle(costmap.codes[window.cells], cells.INFLATED))
    offsets = cols + window.left - 0.5 - point[0] + 1j * (rows + window.top - 0.5 - point[1])
    if not len(offsets):
        return None
    gaps = _between_squares(offsets, 0.5)
    offsets = offsets[gaps <= gaps.min() + 2]
    facing = (offsets * offsets[abs(offsets).argmin()].conjugate()).real / abs(offsets).min()
    near = offsets[facing > 0]
    far = offsets[facing < -abs(offsets) * math.sqrt(0.5)]
    if not len(far):
        return None
    widths = _between_squares(near[:, None] - far, 1.0)
    is_least = widths <= widths.min() + 1e-9
    middle = ((near[:, None] + far) / 2)[is_least].mean()
    return Gap((point[0] + middle.real, point[1] + middle.imag), float(widths.min()))


def _between_squares(offsets: Array, sides: float) -> Array:
    """From the offsets of their centres, as x + iy. `sides` is the sum of their half sides."""
    return np.hypot((abs(offsets.real) - sides).clip(0), (abs(offsets.imag) - sides).clip(0))
