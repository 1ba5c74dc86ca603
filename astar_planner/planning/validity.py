"""The one check of whether a path is still clear, and what the rest of it costs."""

import math
from collections.abc import Callable
from functools import partial
from itertools import groupby

import numpy as np

from astar_planner.costmap.collision import NOT_TOUCHING, Body, Disc, body_of, clearance
from astar_planner.costmap.layers import Layers
from astar_planner.kernels import cells
from astar_planner.kernels.collision.line_of_sight import DiscChecker, polyline_cost
from astar_planner.kernels.poses.motion_checks import path_cost
from astar_planner.legs.escape_rule import KINDS
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, GridPoints, GridPoses
from astar_planner.model.path import Path
from astar_planner.model.window import Window

ROUNDING = NOT_TOUCHING / 2  # cells; poses have been rounded on their way to metres and back
STEPS_AT_ONCE = 400  # for one-way rules; more lays them over a larger window, less often

Measure = Callable[[Body, int, GridPoses, float], float]  # a clearance, from some kinds, to a limit


def is_valid(layers: Layers, path: Path, first: int = 0) -> bool:
    """Whether the path is clear from pose `first` on. Needs no costmap, so any thread may ask."""
    poses = layers.grid.grid_poses(path.poses[first:])
    return _holds(layers, path, first, poses, partial(clearance, layers))


def remaining_cost(world: World, path: Path, first: int) -> float:
    """As the planner prices it, lanes included; inf if the path is not valid."""

    def on_costmap(body: Body, kinds: int, poses: GridPoses, limit: float) -> float:
        return body.clearance(world.costmap.codes, kinds, poses, limit)

    grid = world.grid
    first = min(first, len(path.poses) - 1)
    poses = grid.grid_poses(path.poses[first:])
    world.catch_up(near=poses)
    if not _holds(world.layers, path, first, poses, on_costmap):
        return math.inf
    if path.lane_costs is None:
        return _cost_off_lanes(world, poses) * grid.resolution
    lane_costs = path.lane_costs[first:]
    off_lanes = np.flatnonzero(np.diff(np.isnan(lane_costs), prepend=False, append=False))
    cost = sum(_cost_off_lanes(world, poses[a : b + 1]) for a, b in off_lanes.reshape(-1, 2))
    return world.settings.off_lane_weight * cost * grid.resolution + float(np.nansum(lane_costs))


def _holds(layers: Layers, path: Path, first: int, poses: GridPoses, measure: Measure) -> bool:
    """`poses` are the path's from `first` on. Any that rounding put off the map are moved on."""
    grid = layers.grid
    rows, cols = grid.shape
    body = body_of(layers.settings, grid.resolution)
    x, y = poses[:, 0], poses[:, 1]
    to_edge = min(x.min(), y.min(), cols - x.max(), rows - y.max())
    if to_edge < -ROUNDING:
        return False
    escaping = max(path.clear_from - first, 0)
    if escaping:
        rooms = np.array(path.escape_clearances[-escaping:]) / grid.resolution
        if not _escape_holds(measure, body, poses, rooms):
            return False
    rest = poses[escaping:]
    if (
        measure(body, cells.INFLATED, rest, body.margin) < body.margin - ROUNDING
        or (layers.settings.map_is_costmap and not measure(Disc(0), cells.INSCRIBED, rest, 1.0))
        or goes_the_wrong_way(layers, rest)
    ):
        return False
    if to_edge < ROUNDING:
        x[:], y[:] = x.clip(0, cols - ROUNDING), y.clip(0, rows - ROUNDING)
    return True


def _cost_off_lanes(world: World, poses: GridPoses) -> float:
    if world.settings.is_shaped:
        return path_cost(world.pose_search.checker, poses)
    pricing = world.costmap.checker._replace(radius=0.0, forbidden=0)
    return polyline_cost(pricing, poses)


def _escape_holds(measure: Measure, body: Body, poses: GridPoses, rooms: Array) -> bool:
    """Whether no step of a start escape has less room than it had when it was planned."""
    for kind, column in zip(KINDS, rooms.T.tolist(), strict=True):
        begin = 0
        for room, steps in groupby(column):
            end = begin + len(list(steps))
            least = max(room - ROUNDING, room / 2)
            if room and measure(body, kind, poses[begin : end + 1], room) < least:
                return False
            begin = end
    return True


def goes_the_wrong_way(layers: Layers, points: GridPoints) -> bool:
    """Needs no costmap."""
    if not layers.has_one_way_rules:
        return False
    points = points[:, :2].clip(0, np.subtract(layers.grid.shape[::-1], NOT_TOUCHING))
    for first in range(0, len(points) - 1, STEPS_AT_ONCE):
        line = points[first : first + STEPS_AT_ONCE + 1]
        window = Window.around(line, 0, layers.grid.shape)
        wrong_ways = layers.wrong_ways(window)
        nothing = np.zeros(wrong_ways.shape, np.uint8)
        floor = np.zeros(wrong_ways.size, np.int16), nothing.ravel(), nothing
        checker = DiscChecker(*floor, 0, 0.0, 0, wrong_ways.ravel())
        if polyline_cost(checker, line - (window.left, window.top)) == math.inf:
            return True
    return False
