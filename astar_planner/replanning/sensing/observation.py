"""What any sensor tells of the floor: where it hit something, and what it saw through."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.footprint import depths
from astar_planner.model.arrays import Array, WorldPoints
from astar_planner.model.geometry import Pose
from astar_planner.model.grid import GridMap
from astar_planner.node_settings import NodeSettings

NOISE = 0.025  # metres in a hit's place; more hides small things, and less marks the walls
SAME_DISTANCE = 0.01  # metres by which a robot that stands still may seem to move


class Verdict(NamedTuple):
    """For each place that an observation was asked about."""

    is_free: Array
    is_missing: Array  # what was seen there should show again, and does not


@dataclass(frozen=True, eq=False)
class Observation:
    """A fan of rays, in the map's frame. An array has a value for each ray, in any order."""

    base: Pose  # of the robot
    hits: Array  # N x 3: x, y and height
    origins: WorldPoints
    bearings: Array
    widest_gap: float  # radians; rays further apart say nothing of what lies between them
    near: Array  # a ray met nothing from this distance
    far: Array  # to this one
    is_silent: Array  # it had no return, so `far` is only how far it can see
    is_proven: Array  # it has worked before, so no filter masks it
    height: float  # of the origins
    lowest: Array  # the slope of the bottom of the view
    highest: Array  # and of its top

    def judge(self, places: Array, seen_from: Array, walls: "Walls") -> Verdict:
        """Of N x 3 places where something was seen, each from the distance `seen_from`.

        The rays on both sides must pass a place, so one that only grazes a thing clears nothing.
        """
        rays, distances, is_in_fan = self._rays_round(places[:, :2])
        slopes = (places[:, 2] - self.height) / distances
        is_passed = (
            is_in_fan
            & (self.near[rays].max(axis=0) <= distances)
            & (self._sure_reach(rays, walls).min(axis=0) > distances)
            & (self.lowest[rays].max(axis=0) <= slopes - NOISE / distances)
        )
        is_below_top = self.highest[rays].min(axis=0) >= slopes
        is_free = is_passed & is_below_top & ~self.is_silent[rays].any(axis=0)
        # A high thing leaves the top of the view only as the robot comes nearer.
        is_in_view = is_below_top | (distances >= seen_from - SAME_DISTANCE)
        would_show = is_in_view & self.is_proven[rays[:2]].any(axis=0)
        return Verdict(is_free, is_missing=is_passed & would_show)

    def _rays_round(self, points: WorldPoints) -> tuple[Array, Array, Array]:
        """[6, point]: the rays on each side of it, then those `NOISE` to its right and left.

        Also each point's distance, and whether those rays are close enough together.
        """
        once_round = self.bearings % math.tau
        order = once_round.argsort(kind="stable")  # which is quick on runs
        once_round = once_round[order]
        fan = np.concatenate([once_round[-1:] - math.tau, once_round, once_round[:1] + math.tau])
        order = np.concatenate([order[-1:], order, order[:1]])

        def next_in_fan(bearings: Array) -> Array:
            return fan.searchsorted(bearings % math.tau, "right").clip(1, len(fan) - 1)

        # A lidar moves as it sweeps, so the first guess only says where it was at the time.
        dx, dy = (points - self.origins[0]).T
        dx, dy = (points - self.origins[order[next_in_fan(np.arctan2(dy, dx))]]).T
        distances = np.maximum(np.hypot(dx, dy), NOISE)
        after = next_in_fan(np.arctan2(dy, dx) + np.outer([0, -NOISE, NOISE], 1 / distances))
        is_in_fan = (fan[after] - fan[after - 1] <= self.widest_gap).all(axis=0)
        rays = order[np.stack([after - 1, after], axis=1)].reshape(6, -1)
        return rays, distances, is_in_fan

    def _sure_reach(self, rays: Array, walls: "Walls") -> Array:
        """A ray that ends on a mapped wall shows that nothing stands in front of that wall."""
        used = np.flatnonzero(np.bincount(rays.ravel()))
        ends = self.origins[used] + self.far[used, None] * directions(self.bearings[used])
        reach = self.far - NOISE
        reach[used[walls.are_near(ends, NOISE)]] += 2 * NOISE
        return reach[rays]


class Walls(NamedTuple):
    """The map's own obstacles."""

    grid: GridMap
    settings: NodeSettings

    def are_at(self, points: WorldPoints) -> Array:
        cells = self.grid.flat_indices(points)
        return (cells >= 0) & self._hold(cells)

    def are_near(self, points: WorldPoints, within: float) -> Array:
        return np.logical_or.reduce(self._hold(cells_round(points, self.grid, within)))

    def _hold(self, cells: Array) -> Array:
        return self.grid.occupancy.take(cells) >= obstacle_threshold(self.settings)


def cells_round(points: WorldPoints, grid: GridMap, within: float) -> Array:
    """[9, point]: the flat indices of its cell and of those `within` metres to each side."""
    rows, cols = grid.shape
    steps = np.array([[-within], [0], [within]]) / grid.resolution
    x, y = grid.to_grid(points[:, 0], points[:, 1])
    x = np.minimum(np.maximum(x + steps, 0), cols - 1).astype(np.intp)
    y = np.minimum(np.maximum(y + steps, 0), rows - 1).astype(np.intp)
    return (cols * y[:, None] + x).reshape(9, -1)


def directions(bearings: Array) -> Array:
    return np.column_stack([np.cos(bearings), np.sin(bearings)])


def body_reach(settings: NodeSettings) -> float:
    """From the base to the furthest point of the body that the user declared."""
    if (polygon := settings.polygon) is None:
        return min(settings.body_radius, settings.robot_radius)
    return np.hypot(*polygon.T).max()


def is_in_body(points: WorldPoints, base: Pose, settings: NodeSettings) -> Array:
    """No margin counts, so a wider one hides nothing."""
    offsets = points - base[:2]
    is_inside = np.hypot(*offsets.T) < body_reach(settings)
    if (polygon := settings.polygon) is not None and is_inside.any():
        cos, sin = math.cos(base[2]), math.sin(base[2])
        is_inside[is_inside] = depths(polygon, offsets[is_inside] @ [[cos, -sin], [sin, cos]]) >= 0
    return is_inside
