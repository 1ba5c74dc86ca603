"""Checks of a finished path against the world as it is now."""

import math

import numpy as np

from astar_planner.core import shaping
from astar_planner.core.cost_model import COSTMAP_INSCRIBED, obstacle_threshold
from astar_planner.core.costmap import NOT_TOUCHING
from astar_planner.core.geometry import Point
from astar_planner.core.grid import UNKNOWN, GridMap
from astar_planner.core.layers import Layers
from astar_planner.core.path import Path
from astar_planner.core.windows import Window
from astar_planner.core.world import World
from astar_planner.kernels.compiler import Array
from astar_planner.kernels.distance import polyline_clearance
from astar_planner.kernels.sight import Terrain, polyline_cost, segment_cost
from astar_planner.kernels.spacing import to_poses
from astar_planner.settings import Settings

REJOIN_DISTANCE = 0.5  # metres along a path within which a robot beside it gets back on


def grid_points(world: World, poses: Array) -> Array:
    return np.column_stack(world.grid.to_grid(poses[:, 0], poses[:, 1]))


def wall_clearance(world: World, points: Array, limit: float) -> float:
    """Metres from a line in grid coordinates to the nearest real obstacle, up to `limit`."""
    resolution = world.grid.resolution
    reach = max(limit / resolution, 1.0)
    window = Window.around(points, reach, world.grid.shape)
    walls, threshold = world.layers.walls(window), world.costmap.model.threshold
    room = polyline_clearance(walls, threshold, points - (window.left, window.top), reach)
    return room * resolution


def remaining_cost(world: World, path: Path, first: int) -> float:
    """The cost of the path from pose `first` on; inf if it is no longer clear."""
    points = grid_points(world, path.poses[first:])
    resolution, cost = world.grid.resolution, 0.0
    if first < path.clear_from:
        way_out, points = points[: path.clear_from - first + 1], points[path.clear_from - first :]
        room = wall_clearance(world, way_out, world.settings.robot_radius)
        if room < path.way_out_clearance - NOT_TOUCHING * resolution:
            return math.inf
        cost = np.hypot(*np.diff(way_out, axis=0).T).sum()
    if len(points) > 1:  # an end on the edge of a blocked cell may have been rounded into it
        points[0] += 1e-6 * (points[1] - points[0])
        points[-1] += 1e-6 * (points[-2] - points[-1])
    return (cost + polyline_cost(_rules_for_recheck(world), points)) * resolution


def is_clear_on(grid: GridMap, obstacles: Array, settings: Settings, poses: Array) -> bool:
    """Checks poses against a map and live obstacles that no costmap has been built for yet."""
    under = grid.flat_indices(poses)
    values = grid.occupancy.take(under)
    if under.min() < 0 or (values.min() == UNKNOWN and not settings.allow_unknown):
        return False
    if settings.map_is_costmap and values.max() == COSTMAP_INSCRIBED:
        return False
    points = np.column_stack(grid.to_grid(poses[:, 0], poses[:, 1]))
    radius = max(settings.robot_radius / grid.resolution - NOT_TOUCHING, NOT_TOUCHING / 2)
    occupancy = Layers(grid, None, 0, obstacles).combined
    return polyline_clearance(occupancy, obstacle_threshold(settings), points, radius) >= radius


def rejoined(world: World, path: Path, start: Point, nearest: int, stops: int) -> Path | None:
    """The rest of a path from a `start` near pose `nearest`, with its last `stops` via points."""
    via = path.via_indices[len(path.via_indices) - stops :]
    settings, resolution = world.settings, world.grid.resolution
    ahead = nearest + math.ceil(REJOIN_DISTANCE / settings.path_spacing)
    merge = min(ahead, *via[:1], len(path.poses) - 1)
    points = grid_points(world, path.poses[merge:])
    here, terrain = world.grid.to_grid(*start), world.costmap.lenient_terrain
    if (
        merge < nearest
        or not settings.is_any_angle
        or segment_cost(terrain, here, tuple(points[0])) == math.inf
    ):
        return None
    link = shaping.without_straight_points(np.array([here, points[0]]))
    link = shaping.evenly_spaced(terrain, link, settings.path_spacing / resolution, may_cut=False)
    points = np.concatenate([link[:-1], points])
    poses = np.empty((len(points), 3))
    length = to_poses(points, world.grid.origin, resolution, poses)
    poses[0, :2], poses[-1] = start, path.poses[-1]
    shift = len(link) - 1 - merge
    offsets = path.via_offsets[len(path.via_offsets) - stops :]
    return Path(poses, length, path.goal_offset, tuple(index + shift for index in via), offsets)


def _rules_for_recheck(world: World) -> Terrain:
    """A hair more lenient than planning, since poses have been rounded on their way to metres."""
    terrain = world.costmap.lenient_terrain
    return terrain._replace(radius=terrain.radius - NOT_TOUCHING / 2)
