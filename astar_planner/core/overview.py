"""Whole-map views for people to look at."""

import numpy as np

from astar_planner.core import endpoints
from astar_planner.core.cost_model import COSTMAP_INSCRIBED
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import Point
from astar_planner.core.grid import OCCUPIED, UNKNOWN
from astar_planner.core.world import World
from astar_planner.core.zone_exit import leave_zone
from astar_planner.kernels import cells
from astar_planner.kernels.compiler import Array


def costmap_values(world: World) -> Array:
    costmap = world.costmap
    extra = np.arange(cells.IMPASSABLE + 1) - cells.BASE_WEIGHT
    span = max(costmap.terrain.top_weight - cells.BASE_WEIGHT, 1)
    by_weight = np.ceil(98 * extra / span).clip(0, COSTMAP_INSCRIBED).astype(np.int8)
    values = np.empty(costmap.shape, np.int8)
    for row, weights in zip(values, costmap.weights[1:-1, 1:-1], strict=True):
        by_weight.take(weights, out=row, mode="clip")  # by rows, since it widens its indices
    np.copyto(values, UNKNOWN, where=costmap.occupancy == UNKNOWN)
    np.copyto(values, OCCUPIED, where=costmap.occupancy >= costmap.model.threshold)
    return values


def reachable_cells(world: World, start: Point) -> Array:
    costmap, point = world.costmap, world.grid.to_grid(*start)
    cell, zones, end = endpoints.cell_of(point), world.layers.zones, None
    if world.grid.contains(cell):
        reach, anywhere = world.settings.start_tolerance / costmap.resolution, endpoints.ANY_REGION
        if zones is not None and zones[cell]:
            _, end = leave_zone(world, point, Deadline()) or (None, None)
        else:
            end = endpoints.attach(costmap, point, anywhere, Deadline())
            end = end or endpoints.way_out(costmap, point, reach, anywhere, Deadline())
    return costmap.regions.image() == end.region if end else np.zeros(costmap.shape, bool)
