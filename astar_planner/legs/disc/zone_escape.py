"""The shortest escape from a keepout zone, or from its margin. In grid coordinates."""

from dataclasses import replace

import numpy as np

from astar_planner.costmap.collision import Disc
from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.legs.disc.smoothing import corners_of, length_of, shortcut
from astar_planner.legs.disc.start_escape import Escape, leave_margin
from astar_planner.legs.endpoints import ANY_REGION, LINK_REACH, Endpoint, cell_of, centre
from astar_planner.legs.world import World
from astar_planner.model.arrays import (
    Array,
    Codes,
)
from astar_planner.model.geometry import Point
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import Flood, flood_space
from astar_planner.search.grid import GridSearch

KEEPOUT_BIT = cells.KEEPOUT ^ cells.OBSTACLE
FIRST_REACH = 64
LONGEST_DETOUR = 3.0  # so that a robot that has only grazed a zone is never sent across it


def escape_from(world: World, point: Point, towards: int, deadline: Deadline) -> Escape | None:
    """None if the robot is stuck. `towards` is the region that it should end in, if it can."""
    costmap, cell, radius = world.costmap, cell_of(point), world.costmap.checker.radius
    reach = world.settings.start_tolerance / costmap.resolution
    if costmap.holds(cell, cells.WALL | cells.MARK):
        return None
    if costmap.holds(cell, cells.KEEPOUT):
        return _leave_zone(world, point, towards, deadline)
    if Disc(radius).clearance(costmap.codes, cells.KEEPOUT, np.array([point]), radius) >= radius:
        return leave_margin(costmap, point, reach, towards, deadline)
    straight = leave_margin(costmap, point, max(reach, 2 * radius + LINK_REACH), towards, deadline)
    if straight or costmap.holds(cell, cells.UNKNOWN):
        return straight
    return _leave_zone(world, point, towards, deadline)


def _leave_zone(world: World, point: Point, towards: int, deadline: Deadline) -> Escape | None:
    """It keeps clear of walls and of other zones, and ends in region `towards` if that is near."""
    nearest = _shortest(world, point, ANY_REGION, np.inf, deadline)
    if nearest is None or towards in (ANY_REGION, nearest.end.region):
        return nearest
    longest = LONGEST_DETOUR * length_of(nearest.corners)
    return _shortest(world, point, towards, longest, deadline) or nearest


def _shortest(
    world: World, point: Point, region: int, longest: float, deadline: Deadline
) -> Escape | None:
    """Searches growing windows, so that the work follows the zone's size and not the map's."""
    costmap, reach = world.costmap, min(FIRST_REACH, longest)
    rim = costmap.model.reach + 1  # a window's outermost cells cannot see the walls beyond it
    while True:
        window = Window.around(np.array([point]), reach + rim, costmap.shape)
        if window == Window.whole(costmap.shape):
            reach = longest
        way = _way_within(world, window, point, region, deadline)
        if way is not None and length_of(way) <= reach:
            cell = cell_of(way[-1])
            return Escape(way, Endpoint(centre(cell), cell, costmap.region_at(cell)))
        if reach >= longest:
            return None
        reach = min(2 * reach, longest)


def _way_within(
    world: World, window: Window, start: Point, region: int, deadline: Deadline
) -> Array | None:
    point = start[0] - window.left, start[1] - window.top
    settings = replace(world.settings, cost_travel_multiplier=0.0, inflation_radius=0.0)
    codes = _as_seen_from(point, world, window, deadline)
    costmap = Costmap(codes, world.grid.resolution, settings, deadline.check)

    tolerance = settings.start_tolerance / world.grid.resolution
    escape = leave_margin(costmap, point, tolerance, ANY_REGION, deadline)
    if escape is None:
        return None
    is_exit = world.costmap.flags[window.bordered_cells] & cells.BLOCKED == 0
    is_exit &= costmap.regions.image() == escape.end.region
    deadline.check()
    rows, cols = np.nonzero(is_exit)
    exits = costmap.node(rows, cols)
    if region != ANY_REGION:
        nodes = world.costmap.node(rows + window.top, cols + window.left)
        exits = exits[world.costmap.regions.of_each(nodes) == region]
    if not len(exits):
        return None
    space = flood_space(costmap.weights, settings, (cells.STRAIGHT, cells.DIAGONAL))
    source = np.array([costmap.node(*escape.end.cell)])
    costs = Flood(costmap.weights.size, np.int32).run(space, source, deadline)  # as tables flood
    row, col = divmod(exits.item(costs[exits].argmin()), costmap.stride)
    search = GridSearch(costmap, settings)
    way = search.shortest_path(escape.end.cell, (row - 1, col - 1), deadline).cells
    corners = corners_of(escape.end.point, way, centre(way[-1]))
    if settings.is_any_angle:
        corners = shortcut(costmap.lenient_checker, corners, deadline)
    return np.vstack([point, corners]) + np.array([window.left, window.top])


def _as_seen_from(point: Point, world: World, window: Window, deadline: Deadline) -> Codes:
    """A window without the zone that the point is in, or without the margins that it is in."""
    top, bottom, left, right = window
    codes = world.costmap.codes[top : bottom + 2, left : right + 2].copy()
    inside, is_zone = codes[1:-1, 1:-1], np.zeros(codes.shape, bool)
    is_zone[1:-1, 1:-1] = cells.is_obstacle(inside, cells.KEEPOUT)
    deadline.check()
    zones = ConnectedComponents((~is_zone).view(np.uint8), 1).image()
    deadline.check()
    if own := zones[cell_of(point)]:
        inside[zones == own] ^= KEEPOUT_BIT
        return codes
    near = zones[Window.around(np.array([point]), world.costmap.checker.radius, zones.shape).cells]
    for zone in np.unique(near[near > 0]):  # forbidden but not inflated, as inscribed cells are
        inside[zones == zone] ^= KEEPOUT_BIT
        inside[zones == zone] |= cells.INSCRIBED
    return codes
