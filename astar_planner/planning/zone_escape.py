"""The shortest way out of a keepout zone, or of its margin. In grid coordinates."""

from dataclasses import replace

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.geometry import Point
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN
from astar_planner.model.window import Window
from astar_planner.planning.endpoints import ANY_REGION, Endpoint, cell_of, centre
from astar_planner.planning.margin_escape import Departure, leave_margin
from astar_planner.planning.smoothing import corners_of, length_of, shortcut
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import GridSearch
from astar_planner.settings import Settings

FIRST_REACH = 64
LONGEST_DETOUR = 3.0  # so that a robot that has only grazed a zone is never sent across it


def leave_zone(world: World, point: Point, towards: int, deadline: Deadline) -> Departure | None:
    """It keeps clear of walls and of other zones, and ends in region `towards` if that is near."""
    nearest = _shortest(world, point, ANY_REGION, np.inf, deadline)
    if nearest is None or towards in (ANY_REGION, nearest.end.region):
        return nearest
    longest = LONGEST_DETOUR * length_of(nearest.corners)
    return _shortest(world, point, towards, longest, deadline) or nearest


def _shortest(
    world: World, point: Point, region: int, longest: float, deadline: Deadline
) -> Departure | None:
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
            return Departure(way, Endpoint(centre(cell), cell, costmap.region_at(cell)))
        if reach >= longest:
            return None
        reach = min(2 * reach, longest)


def _way_within(
    world: World, window: Window, start: Point, region: int, deadline: Deadline
) -> Array | None:
    point = start[0] - window.left, start[1] - window.top
    occupancy, settings = _as_seen_from(point, world, window)
    costmap = Costmap(occupancy, world.grid.resolution, settings)

    tolerance = settings.start_tolerance / world.grid.resolution
    departure = leave_margin(costmap, point, tolerance, ANY_REGION, deadline)
    if departure is None:
        return None
    is_exit = world.costmap.flags[window.bordered_cells] & cells.BLOCKED == 0
    rows, cols = np.nonzero(is_exit & (costmap.regions.image() == departure.end.region))
    exits = costmap.node(rows, cols)
    if region != ANY_REGION:
        nodes = world.costmap.node(rows + window.top, cols + window.left)
        exits = exits[world.costmap.regions.of_each(nodes) == region]
    if not len(exits):
        return None
    search = GridSearch(costmap, settings)
    costs = search.flood(np.array([costmap.node(*departure.end.cell)], np.int64), deadline)["g"]
    way = search.way_to(int(exits[costs[exits].argmin()])).cells
    corners = corners_of(departure.end.point, way, centre(way[-1]))
    if settings.is_any_angle:
        corners = shortcut(costmap.lenient_checker, corners, deadline)
    return np.vstack([point, corners]) + np.array([window.left, window.top])


def _as_seen_from(point: Point, world: World, window: Window) -> tuple[Array, Settings]:
    """A window without the zone that the point is in, or without the margins that it is in."""
    assert world.layers.zones is not None
    zones, occupancy = world.layers.zones[window.cells], world.layers.walls(window)
    numbers = ConnectedComponents(np.pad(~zones, 1, constant_values=True).view(np.uint8), 1).image()
    settings = replace(world.settings, cost_travel_multiplier=0.0)
    if own := numbers[cell_of(point)]:
        occupancy[zones & (numbers != own)] = OCCUPIED
        return occupancy, settings
    near = Window.around(np.array([point]), world.costmap.checker.radius, zones.shape)
    beside = np.isin(numbers, numbers[near.cells])
    if settings.allow_unknown:
        occupancy[occupancy == UNKNOWN] = FREE
    occupancy[zones & ~beside] = OCCUPIED
    # Unknown cells are forbidden but not inflated, which is what those zones are to be.
    occupancy[zones & beside & (occupancy < world.costmap.model.threshold)] = UNKNOWN
    return occupancy, replace(settings, allow_unknown=False)
