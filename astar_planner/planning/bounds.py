"""Ways to tell, without a search, that no other route is much cheaper than the one in use."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from astar_planner.costmap.changes import windows_where_different
from astar_planner.kernels.cells import INFLATED, OBSTACLE, is_obstacle
from astar_planner.legs.query import Query
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, Codes, GridPoints
from astar_planner.model.geometry import Stop
from astar_planner.model.path import Path
from astar_planner.model.window import Window

GRID_DETOUR = 1 / math.cos(math.pi / 8)  # the most that eight directions add to a straight line


def is_unbeatable(
    query: Query, points: Sequence[Stop], rest: Path, cost: float, cost_to_beat: float
) -> bool:
    """`points` are the robot and the stops ahead, and `cost` is that of `rest`."""
    if not query.lanes:  # which may be free
        straight = sum(math.dist(here[:2], there[:2]) for here, there in pairwise(points))
        if straight >= cost_to_beat or _landmark_bound(query.world, points) >= cost_to_beat:
            return True
    last = query.world.last_search
    if last is None or last.purpose is not rest.purpose or cost - last.saving < cost_to_beat:
        return False
    return not _could_changes_matter(query, rest, cost_to_beat)


def _landmark_bound(world: World, points: Sequence[Stop]) -> float:
    world.check_tables()
    total = 0.0
    for here, there in pairwise(points):
        cells = world.grid.cell_at(*here[:2]), world.grid.cell_at(*there[:2])
        on_grid = world.search.landmark_bound(*cells) if all(map(world.grid.contains, cells)) else 0
        total += max(math.dist(here[:2], there[:2]), on_grid / GRID_DETOUR)
    return total


def _could_changes_matter(query: Query, rest: Path, cost_to_beat: float) -> bool:
    """Since the last search: any beside the route, or a cheaper cell within a shorter way."""
    world = query.world
    assert world.last_search is not None
    old = world.last_search.layers
    new = world.layers
    reach = world.costmap.model.reach
    windows = new.overlay_changes_since(old, reach)
    if new.grid is not old.grid:
        windows += windows_where_different(old.grid.occupancy, new.grid.occupancy, reach)
    points = world.grid.grid_points(rest.poses)
    beside = world.range + world.settings.path_spacing / world.grid.resolution
    longest_way = math.inf if query.lanes else cost_to_beat / world.grid.resolution
    for window in windows:
        gaps = _gaps(points, window)
        if gaps.min() <= beside:
            return True
        is_within_a_way = gaps[0] + gaps[-1] - 2 * world.range < longest_way
        if is_within_a_way and (_rank(new.codes(window)) < _rank(old.codes(window))).any():
            return True
    return False


def _gaps(points: GridPoints, window: Window) -> Array:
    nearest = points.clip((window.left, window.top), (window.right, window.bottom))
    return np.hypot(*(points - nearest).T)


def _rank(codes: Codes) -> Array:
    """In the order of what they do to the costs."""
    return np.minimum(codes, OBSTACLE) + is_obstacle(codes, INFLATED)
