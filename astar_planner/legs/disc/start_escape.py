"""From a start that is too close to something, to where the robot fits. In grid coordinates."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import NOT_TOUCHING, Body, Disc
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.legs.endpoints import (
    ANY_REGION,
    LINK_REACH,
    Endpoint,
    attach,
    cells_near,
    centre,
)
from astar_planner.model.arrays import GridPoints, GridPoses
from astar_planner.model.geometry import Point
from astar_planner.search.deadline import Deadline

NEAR_TIE = 1.5  # cells
# Each is judged by itself: being close to one kind is no licence to come as close to another.
ESCAPE_KINDS = cells.WALL, cells.MARK, cells.UNKNOWN, cells.KEEPOUT


class Escape(NamedTuple):
    corners: GridPoints  # the start alone, or twice, if it needs none
    end: Endpoint


def rooms_along(costmap: Costmap, body: Body, poses: GridPoses) -> tuple[float, ...]:
    """The clearance from each of the ESCAPE_KINDS, up to the body's margin."""
    return tuple(body.clearance(costmap.codes, kind, poses, body.margin) for kind in ESCAPE_KINDS)


def leave_margin(
    costmap: Costmap, point: Point, reach: float, towards: int, deadline: Deadline
) -> Escape | None:
    """The shortest straight escape that gets no closer to an obstacle than `point` is.

    Region `towards` wins only a near tie, or against a mere pocket: otherwise a robot in front of
    a gap that is too narrow would be sent through it.
    """

    def nearest(region: int, within: float) -> Endpoint | None:
        clear = attach(costmap, point, region, deadline, max(within, LINK_REACH))
        return clear or next(_exits(costmap, point, within, region, deadline), None)

    end = nearest(ANY_REGION, reach)
    if end and towards not in (ANY_REGION, end.region):
        is_pocket = costmap.regions.size_of(end.region) < math.pi * costmap.checker.radius**2
        if not is_pocket and end.point != point:
            reach = min(reach, math.dist(point, end.point) + NEAR_TIE)
        end = nearest(towards, reach) or end
    return Escape(np.array([point, end.point]), end) if end else None


def _exits(
    costmap: Costmap, point: Point, reach: float, region: int, deadline: Deadline
) -> Iterator[Endpoint]:
    disc = Disc(costmap.checker.radius)
    rooms = rooms_along(costmap, disc, np.array([point]))
    least = [max(room - NOT_TOUCHING, room / 2) for room in rooms]

    def leads_away(end: Point) -> bool:
        return all(map(float.__ge__, rooms_along(costmap, disc, np.array([point, end])), least))

    for _, cell in cells_near(costmap, point, reach, region, deadline):
        if leads_away(centre(cell)):
            yield Endpoint(centre(cell), cell, costmap.region_at(cell))
    # Midway between two walls only a line exactly along them will do, and it may miss every centre.
    for gap in np.arange(min(reach, math.hypot(*costmap.shape)), 0, -1.0)[::-1].tolist():
        deadline.check()
        for dx, dy in ((gap, 0), (0, gap), (-gap, 0), (0, -gap)):
            end = point[0] + dx, point[1] + dy
            on_map = 0 <= end[0] < costmap.shape[1] and 0 <= end[1] < costmap.shape[0]
            if on_map and leads_away(end) and (found := attach(costmap, end, region, deadline)):
                yield found
