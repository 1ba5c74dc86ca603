"""Whole-map views for people to look at."""

import numpy as np

from astar_planner.costmap.cost_model import COSTMAP_INSCRIBED
from astar_planner.kernels import cells
from astar_planner.legs.disc.escape import escape_from
from astar_planner.legs.endpoints import ANY_REGION, cell_of
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Stop
from astar_planner.model.grid import OCCUPIED, UNKNOWN_OCCUPANCY
from astar_planner.planning.body_reach import start_poses
from astar_planner.search.deadline import Deadline


def costmap_values(world: World) -> Array:
    costmap = world.costmap
    extra = np.arange(cells.IMPASSABLE + 1) - cells.BASE_WEIGHT
    span = max(costmap.checker.top_weight - cells.BASE_WEIGHT, 1)
    by_weight = np.ceil(98 * extra / span).clip(0, COSTMAP_INSCRIBED).astype(np.int8)
    values = np.empty(costmap.shape, np.int8)
    for row, weights in zip(values, costmap.weights[1:-1, 1:-1], strict=True):
        by_weight.take(weights, out=row, mode="clip")  # by rows, since it widens its indices
    np.copyto(values, UNKNOWN_OCCUPANCY, where=world.grid.occupancy == UNKNOWN_OCCUPANCY)
    occupied = cells.is_obstacle(costmap.codes[1:-1, 1:-1], cells.WALL | cells.MARK | cells.KEEPOUT)
    np.copyto(values, OCCUPIED, where=occupied)
    return values


def region_image(world: World) -> Array:
    regions = world.costmap.regions.image()
    if world.settings.footprint:
        return world.pose_search.reach.regions(regions != 0, Deadline())
    return regions


def reachable_cells(world: World, start: Stop) -> Array:
    point = world.grid.to_grid(*start[:2])
    is_on_map = world.grid.contains(cell_of(point))
    escape = is_on_map and escape_from(world, point, ANY_REGION, Deadline())
    if not escape:
        return np.zeros(world.grid.shape, bool)
    is_reached = world.costmap.regions.image() == escape.end.region
    if world.settings.footprint and len(poses := start_poses(world, start)):
        reach = world.pose_search.reach
        is_reached &= reach.image_of(reach.flood_from(poses, Deadline())) != 0
    return is_reached
