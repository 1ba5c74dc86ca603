"""From an exact start or goal to the cell where the grid search takes over.

Points here are in grid coordinates, and distances in cells.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from astar_planner.core.costmap import NOT_TOUCHING, Costmap
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import Point
from astar_planner.core.grid import Cell
from astar_planner.core.windows import Window
from astar_planner.kernels import cells
from astar_planner.kernels.distance import polyline_clearance
from astar_planner.kernels.polyline import between
from astar_planner.kernels.sight import Terrain, segment_cost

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


def is_clear(terrain: Terrain, a: Point, b: Point) -> bool:
    return segment_cost(terrain, a, b) < math.inf


def attach(
    costmap: Costmap, point: Point, region: int, deadline: Deadline, reach: float = LINK_REACH
) -> Endpoint | None:
    """The point itself as an endpoint in `region`, if the robot fits there."""
    cell = cell_of(point)
    own_region = costmap.region_at(cell)
    in_region = own_region and region in (ANY_REGION, own_region)
    if in_region and is_clear(costmap.terrain, point, centre(cell)):
        return Endpoint(point, cell, own_region)
    if is_clear(costmap.lenient_terrain, point, point):
        for _, cell in _cells_near(costmap, point, reach, region, deadline):
            if is_clear(costmap.lenient_terrain, point, centre(cell)):
                return Endpoint(point, cell, costmap.region_at(cell), clips_margin=True)
    return None


def way_out(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Endpoint | None:
    """The nearest unblocked centre on a line that gets no closer to obstacles than `point`."""
    terrain = costmap.terrain
    room = polyline_clearance(
        terrain.occupancy, terrain.threshold, np.array([point]), terrain.radius
    )
    flags = costmap.flags_at(cell_of(point))
    may_cross = cells.MARGIN | cells.INSCRIBED | (flags & cells.UNKNOWN)
    rules = terrain._replace(
        radius=max(room - NOT_TOUCHING, 0.0), forbidden=cells.BLOCKED & ~may_cross
    )

    def leads_away(end: Point) -> bool:
        # From the far end, since a point on a wall's face may round into the wall.
        return is_clear(rules, end, between(point, end, 1e-9))

    for _, cell in _cells_near(costmap, point, reach, region, deadline):
        if leads_away(centre(cell)):
            return Endpoint(centre(cell), cell, costmap.region_at(cell))
    # Midway between two walls only a line exactly along them will do, and it may miss every centre.
    for gap in np.arange(min(reach, math.hypot(*costmap.shape)), 0, -1.0)[::-1].tolist():
        deadline.check()
        for dx, dy in ((gap, 0), (0, gap), (-gap, 0), (0, -gap)):
            end = point[0] + dx, point[1] + dy
            if leads_away(end) and (found := attach(costmap, end, region, deadline)):
                return found
    return None


def nearest_fit(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Endpoint | None:
    """The nearest point within `reach` where the robot fits, in `region`."""
    best = None
    for gap, cell in _cells_near(costmap, point, reach + SLIDE_REACH, region, deadline):
        if gap > reach + SLIDE_REACH:
            break
        # Slide from the centre towards the point, as far as that stays clear.
        good, bad = max(1 - reach / gap, 0.0) if gap else 0.0, 1.0
        if not is_clear(costmap.terrain, centre(cell), between(centre(cell), point, good)):
            continue
        while (bad - good) * gap > 0.01:
            share = (good + bad) / 2
            clear = is_clear(costmap.terrain, centre(cell), between(centre(cell), point, share))
            good, bad = (share, bad) if clear else (good, share)
        reach = max((1 - good) * gap - 0.01, 0.0)
        best = Endpoint(between(centre(cell), point, good), cell, costmap.region_at(cell))
    return best


def _cells_near(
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
