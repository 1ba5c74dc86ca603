"""How a robot gets from where it is to where it fits. In grid coordinates."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.costmap import NOT_TOUCHING, Costmap
from astar_planner.kernels import cells
from astar_planner.kernels.distance import polyline_clearance
from astar_planner.kernels.polyline import interpolate
from astar_planner.model.arrays import (
    GridPoints,
)
from astar_planner.model.geometry import Point
from astar_planner.planning.endpoints import (
    ANY_REGION,
    LINK_REACH,
    Endpoint,
    attach,
    cell_of,
    cells_near,
    centre,
    is_clear,
)
from astar_planner.search.deadline import Deadline

NEAR_TIE = 1.5  # cells


class Departure(NamedTuple):
    corners: GridPoints  # of the way out; the start alone, or twice, if it needs none
    end: Endpoint


def leave_margin(
    costmap: Costmap,
    point: Point,
    reach: float,
    towards: int,
    deadline: Deadline,
    is_allowed: Callable[[Point], bool] = lambda _end: True,
) -> Departure | None:
    """The shortest straight way out that gets no closer to an obstacle than `point` is.

    Region `towards` wins only a near tie, or against a mere pocket: otherwise a robot in front of
    a gap that is too narrow would be sent through it.
    """

    def nearest(region: int, within: float) -> Endpoint | None:
        clear = attach(costmap, point, region, deadline, max(within, LINK_REACH))
        exits = _exits(costmap, point, within, region, deadline)
        return clear or next((end for end in exits if is_allowed(end.point)), None)

    end = nearest(ANY_REGION, reach)
    if end and towards not in (ANY_REGION, end.region):
        is_pocket = costmap.regions.size_of(end.region) < math.pi * costmap.checker.radius**2
        if not is_pocket and end.point != point:
            reach = min(reach, math.dist(point, end.point) + NEAR_TIE)
        end = nearest(towards, reach) or end
    return Departure(np.array([point, end.point]), end) if end else None


def _exits(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Iterator[Endpoint]:
    checker = costmap.checker
    room = polyline_clearance(
        checker.occupancy, checker.threshold, np.array([point]), checker.radius
    )
    may_cross = cells.MARGIN | cells.INSCRIBED | (costmap.flags_at(cell_of(point)) & cells.UNKNOWN)
    rules = checker._replace(
        radius=max(room - NOT_TOUCHING, 0.0), forbidden=cells.BLOCKED & ~may_cross
    )

    def leads_away(end: Point) -> bool:
        # From the far end, since a point on a wall's face may round into the wall.
        return is_clear(rules, end, interpolate(point, end, 1e-9))

    for _, cell in cells_near(costmap, point, reach, region, deadline):
        if leads_away(centre(cell)):
            yield Endpoint(centre(cell), cell, costmap.region_at(cell))
    # Midway between two walls only a line exactly along them will do, and it may miss every centre.
    for gap in np.arange(min(reach, math.hypot(*costmap.shape)), 0, -1.0)[::-1].tolist():
        deadline.check()
        for dx, dy in ((gap, 0), (0, gap), (-gap, 0), (0, -gap)):
            end = point[0] + dx, point[1] + dy
            if leads_away(end) and (found := attach(costmap, end, region, deadline)):
                yield found
