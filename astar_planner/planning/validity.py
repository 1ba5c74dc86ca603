"""Checks of a finished path against the world as it is now."""

import math

import numpy as np

from astar_planner.costmap.cost_model import COSTMAP_INSCRIBED, obstacle_threshold
from astar_planner.costmap.costmap import NOT_TOUCHING
from astar_planner.costmap.layers import Layers
from astar_planner.kernels.distance import polyline_clearance
from astar_planner.kernels.line_of_sight import DiscChecker, polyline_cost
from astar_planner.model.arrays import (
    Array,
    GridPoints,
    Poses,
    WorldPoints,
)
from astar_planner.model.geometry import Point
from astar_planner.model.grid import UNKNOWN, GridMap
from astar_planner.model.path import Path
from astar_planner.model.window import Window
from astar_planner.planning.smoothing import length_of
from astar_planner.planning.world import World
from astar_planner.settings import Settings

NUDGE = 1e-6  # cells
REJOIN_DISTANCE = 0.5  # metres along a path within which a robot beside it gets back on


def grid_points(grid: GridMap, poses: Poses) -> Array:
    return np.column_stack(grid.to_grid(poses[:, 0], poses[:, 1]))


def wall_clearance(world: World, points: GridPoints, limit: float) -> float:
    """Metres from a line in grid coordinates to the nearest real obstacle, up to `limit`."""
    return _clearances(world.layers, world.settings, points, limit, [slice(None)])[0]


def step_clearances(world: World, points: GridPoints) -> tuple[float, ...]:
    """The same for each step of a line, up to `robot_radius`."""
    settings = world.settings
    return _clearances(world.layers, settings, points, settings.robot_radius, _steps(points))


def remaining_cost(world: World, path: Path, first: int) -> float:
    """The cost of the path from pose `first` on; inf if it is no longer clear."""
    way_out, points = _split(world.grid, path, first)
    cost = polyline_cost(_rules_for_recheck(world), points)
    if len(way_out) > 1:
        if not _way_out_holds(world.layers, world.settings, path, way_out):
            return math.inf
        cost += length_of(way_out)
    return cost * world.grid.resolution


def is_clear_on(
    grid: GridMap, obstacles: WorldPoints, settings: Settings, path: Path, first: int
) -> bool:
    """Checks a path against a map and live obstacles that no costmap has been built for yet."""
    way_out, points = _split(grid, path, first)
    if not ((points >= 0) & (points < grid.shape[::-1])).all():
        return False
    values = grid.occupancy[points[:, 1].astype(int), points[:, 0].astype(int)]
    if values.min() == UNKNOWN and not settings.allow_unknown:
        return False
    if settings.map_is_costmap and values.max() == COSTMAP_INSCRIBED:
        return False
    layers = Layers(grid, None, 0, obstacles)
    if len(way_out) > 1 and not _way_out_holds(layers, settings, path, way_out):
        return False
    radius = max(settings.robot_radius / grid.resolution - NOT_TOUCHING, NOT_TOUCHING / 2)
    room = polyline_clearance(layers.combined, obstacle_threshold(settings), points, radius)
    return room >= radius


def can_get_back(world: World, path: Path, robot: Point, nearest: int) -> bool:
    """Whether a robot beside pose `nearest` is clear of obstacles as it steers back to the path."""
    targets = grid_points(world.grid, path.poses[[nearest, rejoining_pose(world, path, nearest)]])
    line = np.array([targets[0], world.grid.to_grid(*robot), targets[1]])
    return polyline_cost(_rules_for_recheck(world), line) < math.inf


def rejoining_pose(world: World, path: Path, nearest: int) -> int:
    """Where a robot beside pose `nearest` would be back on the path."""
    ahead = math.ceil(REJOIN_DISTANCE / world.settings.path_spacing)
    return min(nearest + ahead, len(path.poses) - 1)


def _split(grid: GridMap, path: Path, first: int) -> tuple[Array, Array]:
    """From pose `first` on, in grid coordinates: what is left of the way out, and the rest."""
    first = min(first, max(len(path.poses) - 2, 0))  # a lone pose could not be nudged
    points = grid_points(grid, path.poses[first:])
    skipped = max(path.clear_from, first)
    rest = points[skipped - first :].copy()
    if len(rest) > 1:  # a stop on the edge of a blocked cell may have been rounded into it
        via = (index - skipped for index in path.via_indices if index > skipped)
        for stop in (0, *via, len(rest) - 1):
            inwards = rest[stop - 1 if stop else 1] - rest[stop]
            rest[stop] += inwards * (NUDGE / max(math.hypot(*inwards), NUDGE))
    return points[: skipped - first + 1], rest


def _way_out_holds(layers: Layers, settings: Settings, path: Path, way_out: GridPoints) -> bool:
    """Whether no step that is left of it has less room than when it was planned."""
    room = _clearances(layers, settings, way_out, settings.robot_radius, _steps(way_out))
    lost = np.subtract(path.way_out_clearances[-len(room) :], room)
    return bool(lost.max() <= NOT_TOUCHING * layers.grid.resolution)


def _steps(points: GridPoints) -> list[slice]:
    return [slice(index, index + 2) for index in range(len(points) - 1)]


def _clearances(
    layers: Layers, settings: Settings, points: GridPoints, limit: float, parts: list[slice]
) -> tuple[float, ...]:
    resolution, threshold = layers.grid.resolution, obstacle_threshold(settings)
    reach = max(limit / resolution, 1.0)
    window = Window.around(points, reach, layers.grid.shape)
    walls, points = layers.walls(window), points - (window.left, window.top)
    return tuple(
        polyline_clearance(walls, threshold, points[part], reach) * resolution for part in parts
    )


def _rules_for_recheck(world: World) -> DiscChecker:
    """A hair more lenient than planning, since poses have been rounded on their way to metres."""
    checker = world.costmap.lenient_checker
    return checker._replace(radius=checker.radius - NOT_TOUCHING / 2)
