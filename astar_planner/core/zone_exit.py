"""The shortest way out of a keepout zone. In grid coordinates."""

from dataclasses import replace

import numpy as np

from astar_planner.core import endpoints
from astar_planner.core.costmap import Costmap
from astar_planner.core.deadline import Deadline
from astar_planner.core.endpoints import ANY_REGION, Endpoint, cell_of, centre
from astar_planner.core.geometry import Point
from astar_planner.core.grid import OCCUPIED
from astar_planner.core.grid_search import GridSearch
from astar_planner.core.regions import Regions
from astar_planner.core.shaping import corners_of, straightened
from astar_planner.core.windows import Window
from astar_planner.core.world import World
from astar_planner.kernels import cells
from astar_planner.kernels.compiler import Array

FIRST_REACH = 64


def leave_zone(world: World, point: Point, deadline: Deadline) -> tuple[Array, Endpoint] | None:
    """The corners of the way, and where it ends. It keeps clear of walls and of other zones."""
    costmap = world.costmap
    rim = costmap.model.reach + 1  # a window's outermost cells cannot see the walls beyond it
    reach = FIRST_REACH
    while True:
        window = Window.around(np.array([point]), reach + rim, costmap.shape)
        is_everything = window == Window.whole(costmap.shape)
        corner = np.array([window.left, window.top])
        way = _way_within(world, window, (point[0] - window.left, point[1] - window.top), deadline)
        if way is not None and (is_everything or np.hypot(*np.diff(way, axis=0).T).sum() <= reach):
            way += corner
            cell = cell_of(way[-1])
            return way, Endpoint(centre(cell), cell, costmap.region_at(cell))
        if is_everything:
            return None
        reach *= 2


def _way_within(world: World, window: Window, point: Point, deadline: Deadline) -> Array | None:
    assert world.layers.zones is not None
    zones = world.layers.zones[window.cells]
    zone_numbers = Regions(np.pad(~zones, 1, constant_values=True).view(np.uint8), 1).image()
    occupancy = world.layers.walls(window)
    occupancy[zones & (zone_numbers != zone_numbers[cell_of(point)])] = OCCUPIED
    settings = replace(world.settings, cost_travel_multiplier=0.0)
    costmap = Costmap(occupancy, world.grid.resolution, settings)

    tolerance = settings.start_tolerance / world.grid.resolution
    start = endpoints.attach(costmap, point, ANY_REGION, deadline)
    start = start or endpoints.way_out(costmap, point, tolerance, ANY_REGION, deadline)
    if start is None:
        return None
    is_exit = world.costmap.flags[window.bordered_cells] & cells.BLOCKED == 0
    exits = costmap.node(*np.nonzero(is_exit & (costmap.regions.image() == start.region)))
    if not len(exits):
        return None
    search = GridSearch(costmap, settings)
    costs = search.flood(np.array([costmap.node(*start.cell)]), deadline)["g"]
    way = search.way_to(int(exits[costs[exits].argmin()])).cells
    corners = corners_of(start.point, way, centre(way[-1]))
    if settings.smooth and settings.connectivity == 8:
        corners = straightened(costmap.lenient_terrain, corners)
    return corners if start.point == point else np.vstack([point, corners])
