"""From an exact start or goal to the cell where the grid search takes over.

Points here are in grid coordinates, and distances in cells.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.kernels.collision.line_of_sight import DiscChecker, segment_cost
from astar_planner.kernels.polyline import interpolate
from astar_planner.model.geometry import Point
from astar_planner.model.grid import Cell
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline

ANY_REGION = 0
LINK_REACH = 2.0  # how far a clear point looks for an unblocked centre
SLIDE_REACH = 1.5  # how far a moved goal may be from its cell's centre


class Endpoint(NamedTuple):
    """A point where the robot fits, with a clear line to the centre of an unblocked cell."""

    point: Point
    cell: Cell
    region: int
    clips_margin: bool = False  # that line touches a cell whose centre is in the margin


def centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def cell_of(point: Point) -> Cell:
    return math.floor(point[1]), math.floor(point[0])


def is_clear(checker: DiscChecker, a: Point, b: Point) -> bool:
    return segment_cost(checker, a, b) < math.inf


def in_own_cell(costmap: Costmap, point: Point) -> Endpoint | None:
    """The usual case: the point's cell is unblocked, and the line to its centre clear."""
    cell = cell_of(point)
    region = costmap.region_at(cell)
    fits = region and is_clear(costmap.checker, point, centre(cell))
    return Endpoint(point, cell, region) if fits else None


def attach(
    costmap: Costmap, point: Point, region: int, deadline: Deadline, reach: float = LINK_REACH
) -> Endpoint | None:
    """The point itself as an endpoint in `region`, if the robot fits there."""
    if (own := in_own_cell(costmap, point)) and region in (ANY_REGION, own.region):
        return own
    if is_clear(costmap.lenient_checker, point, point):
        for _, cell in cells_near(costmap, point, reach, region, deadline):
            if is_clear(costmap.lenient_checker, point, centre(cell)):
                return Endpoint(point, cell, costmap.region_at(cell), clips_margin=True)
    return None


def nearest_fit(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Endpoint | None:
    """The nearest point within `reach` where the robot fits, in `region`."""
    best = None
    for gap, cell in cells_near(costmap, point, reach + SLIDE_REACH, region, deadline):
        if gap > reach + SLIDE_REACH:
            break
        # Slide from the centre towards the point, as far as that stays clear.
        good, bad = max(1 - reach / gap, 0.0) if gap else 0.0, 1.0
        if not is_clear(costmap.checker, centre(cell), interpolate(centre(cell), point, good)):
            continue
        while (bad - good) * gap > 0.01:
            share = (good + bad) / 2
            clear = is_clear(costmap.checker, centre(cell), interpolate(centre(cell), point, share))
            good, bad = (share, bad) if clear else (good, share)
        reach = max((1 - good) * gap - 0.01, 0.0)
        best = Endpoint(interpolate(centre(cell), point, good), cell, costmap.region_at(cell))
    return best


def cells_near(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Iterator[tuple[float, Cell]]:
    """Unblocked cells of `region`, nearest first, with the distances to their centres."""
    reach = min(reach, math.hypot(*costmap.shape))
    inner, outer = -1.0, min(reach, 16.0)
    while inner < reach:
        deadline.check()
        window = Window.around(np.array([point]), outer, costmap.shape)
        rows, cols = np.nonzero(costmap.flags[window.bordered_cells] & cells.BLOCKED == 0)
        rows, cols = rows + window.top, cols + window.left
        gaps = np.hypot(cols + 0.5 - point[0], rows + 0.5 - point[1])
        wanted = (gaps > inner) & (gaps <= outer)
        if region != ANY_REGION:
            wanted &= costmap.regions.of_each(costmap.node(rows, cols)) == region
        for index in np.flatnonzero(wanted)[np.argsort(gaps[wanted], kind="stable")]:
            deadline.check()
            yield gaps.item(index), (rows.item(index), cols.item(index))
        inner, outer = outer, min(2 * outer, reach)
