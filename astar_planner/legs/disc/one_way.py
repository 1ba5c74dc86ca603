"""One-way rules for lines at any angle. The grid search knows them only for its own steps."""

import math
from collections.abc import Callable

import numpy as np

from astar_planner.errors import NoPathError
from astar_planner.kernels.collision.line_of_sight import DiscChecker, polyline_cost
from astar_planner.legs.endpoints import LINK_REACH, Endpoint, cells_near, centre, is_clear
from astar_planner.legs.explanations import describe
from astar_planner.legs.polylines import without_straight_points
from astar_planner.legs.query import Query
from astar_planner.model.arrays import GridPoints


def obeying_rules(
    query: Query,
    checker: DiscChecker,
    start: Endpoint,
    goal: Endpoint,
    over_grid: Callable[[Endpoint, Endpoint], GridPoints],
) -> GridPoints:
    """The corners that `over_grid` gives, between cells that the ends may drive to and from."""
    if not len(checker.wrong_ways):
        return over_grid(start, goal)
    # Ends that are level with each other may have no such cells, with a way between them.
    direct = np.array([start.point, goal.point])
    direct_cost = polyline_cost(checker, direct)
    try:
        ends = _linked(query, checker, start), _linked(query, checker._replace(sense=-1), goal)
        corners = over_grid(*ends)
    except NoPathError:
        if direct_cost == math.inf:
            raise
        return without_straight_points(direct)
    is_shifted = ends[0] is not start or ends[1] is not goal
    if is_shifted and direct_cost < polyline_cost(checker, corners):
        return without_straight_points(direct)
    return corners


def _linked(query: Query, checker: DiscChecker, end: Endpoint) -> Endpoint:
    """The line from a point to the centre of its own cell may be a small step the wrong way."""
    if is_clear(checker, end.point, centre(end.cell)):
        return end
    costmap = query.world.costmap
    for _, cell in cells_near(costmap, end.point, LINK_REACH, end.region, query.deadline):
        if is_clear(checker, end.point, centre(cell)):
            return end._replace(cell=cell)
    place = describe("point", query.world.grid.to_world(*end.point))
    raise NoPathError(
        f"{place} can be left or reached only by going the wrong way through a one-way zone or lane"
    )
