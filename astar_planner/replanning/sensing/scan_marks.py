"""Obstacles that one lidar has seen and that the map does not show."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.model.arrays import Array, WorldPoints
from astar_planner.model.grid import GridMap
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.own_body import OwnBody
from astar_planner.replanning.sensing.scan import Scan

RAY_HALF_WIDTH = 0.75  # cells; a ray this near a mark passes through it
WALL_NOISE = 0.025  # metres; a hit this near a mapped wall is that wall
BLIND_SIDE_REACH = 2.0  # metres; a robot could back into a mark this near before it saw it again
PLACE_SIZE = 0.25  # metres; a mark this near an expired one may be the same obstacle


class ScanMarks:
    """`points` holds the latest hit in each marked cell. It outlives changes to the map.

    Marks age only as usable scans come in, so a lidar that fails forgets nothing.
    """

    def __init__(self) -> None:
        self.points = np.empty((0, 2))
        self._ages, self._has_returned = np.empty(0), np.empty(0, bool)
        self._expired_places: set[complex] = set()
        self._has_seen_out = np.empty(0, bool)  # by beam; one that never has points at the robot
        self._reports_too_close = False
        self._body = OwnBody()

    def absorb(self, scan: Scan, grid: GridMap, settings: NodeSettings, seconds: float) -> None:
        """Clear, age by `seconds`, and mark. ValueError, with nothing done, if it is unusable."""
        if not math.isfinite(scan.angle_min + scan.angle_increment):
            raise ValueError("its angles are not finite")

        def is_wall(cells: Array) -> Array:
            return grid.occupancy.take(cells) >= obstacle_threshold(settings)

        beams = np.flatnonzero(scan.is_return)
        hits = scan.points(beams, ranges := scan.ranges[beams])
        depths = scan.depths_in_body(hits, settings)
        is_outside = ~self._body.is_hit(scan, beams, depths, settings.footprint_padding)
        sees_out = scan.free_to > 0
        sees_out[beams] = is_outside
        if not sees_out.any():
            raise ValueError("no reading is within its range and outside the robot's body")
        # Some drivers report "nothing there" as exactly range_max.
        is_new = is_outside & (ranges < scan.range_max) & _is_off_walls(hits, grid, is_wall)
        hits = np.concatenate(
            [hits[is_new], self._too_close(scan, sees_out, grid, settings, is_wall)]
        )
        if settings.allow_unknown:
            hits = _onto_rim(hits, grid, settings)
        stays = self._age(scan, sees_out, grid.resolution, settings, seconds)

        points = np.concatenate([hits, self.points[stays]])
        ages = np.concatenate([np.zeros(len(hits)), self._ages[stays]])
        has_returned = np.concatenate([self._were_expired(hits), self._has_returned[stays]])
        cells, newest_in_cell = np.unique(grid.flat_indices(points), return_index=True)
        newest_in_cell = newest_in_cell[cells >= 0]
        if len(newest_in_cell) or len(self.points):
            self.points, self._ages = points[newest_in_cell], ages[newest_in_cell]
            self._has_returned = has_returned[newest_in_cell]

    def forget_returns(self) -> None:
        """Until this is called, a mark that has come back after expiring stays until it is cleared.

        Otherwise the robot could shuttle for ever between obstacles that it keeps forgetting.
        """
        self._expired_places.clear()
        self._has_returned[:] = False

    def _age(
        self, scan: Scan, sees_out: Array, resolution: float, settings: NodeSettings, seconds: float
    ) -> Array:
        """Which marks stay. Asking the nearest beam is far less work than tracing every ray."""
        if not len(self.points):
            return np.empty(0, bool)
        beams, angles, distances = scan.beams_towards(self.points)
        seen_through = sees_out[beams] & (scan.free_to[beams] > distances + resolution)
        seen_through &= angles * distances <= RAY_HALF_WIDTH * resolution
        in_view, is_too_close = angles <= abs(scan.angle_increment), distances < scan.range_min
        # Until it has been blinded by something too close, a lidar may look straight through such.
        self._reports_too_close |= bool((is_too_close & in_view & ~sees_out[beams]).any())
        is_hidden = is_too_close & (not self._reports_too_close)
        seen_through &= ~is_hidden
        is_under_robot = scan.depths_in_body(self.points, settings) > settings.disc_radius / 2

        is_blind = np.where(in_view, ~sees_out[beams] | is_hidden, distances < BLIND_SIDE_REACH)
        self._ages += seconds * ~(is_blind & (distances <= scan.range_max))
        has_expired = (self._ages > settings.scan_persistence) & ~self._has_returned
        if has_expired.any():
            self._expired_places.update(_places(self.points[has_expired]))
        return ~(seen_through | is_under_robot | has_expired)

    def _were_expired(self, hits: WorldPoints) -> Array:
        if not self._expired_places:
            return np.zeros(len(hits), bool)
        return np.array([place in self._expired_places for place in _places(hits)], bool)

    def _too_close(
        self, scan: Scan, sees_out: Array, grid: GridMap, settings: NodeSettings, is_wall: Callable
    ) -> WorldPoints:
        """Where something unexplained may be, along beams that have begun to read -inf."""
        if len(self._has_seen_out) != len(sees_out):
            self._has_seen_out = sees_out
        self._has_seen_out = self._has_seen_out | sees_out
        beams = np.flatnonzero((scan.ranges == -np.inf) & self._has_seen_out)
        if not (len(beams) and 0 < scan.range_min < scan.range_max):
            return np.empty((0, 2))
        count = min(math.ceil(2 * scan.range_min / grid.resolution), 100)
        points = scan.points(beams[:, None], np.linspace(scan.range_min, 0, count, endpoint=False))
        marked = partial(np.isin, test_elements=grid.flat_indices(self.points))
        is_known = _is_beside(points, grid, grid.resolution / 2, lambda c: is_wall(c) | marked(c))
        points = points[np.repeat(~is_known.reshape(-1, count).any(axis=1), count)]
        return points[scan.depths_in_body(points, settings) < 0]


def _onto_rim(hits: WorldPoints, grid: GridMap, settings: NodeSettings) -> WorldPoints:
    """A robot that may drive along the map's edge could hit what is just beyond it."""
    points = grid.grid_points(hits)
    inside = points.clip(0.5, np.subtract(grid.shape[::-1], 0.5))
    body = body_of(settings, grid.resolution)
    is_near = np.hypot(*(points - inside).T) <= body.reach + body.margin + 1
    is_moved = is_near & (grid.flat_indices(hits) < 0)
    return np.where(is_moved[:, None], np.column_stack(grid.to_world(*inside.T)), hits)


def _places(points: WorldPoints) -> list[complex]:
    return (np.floor(points / PLACE_SIZE) @ (1, 1j)).tolist()


def _is_off_walls(hits: WorldPoints, grid: GridMap, is_wall: Callable) -> Array:
    """For hits in the order of their beams. One that stands out alone is likelier to be noise."""
    is_off = np.zeros(len(hits) + 2, bool)
    is_off[1:-1] = ~_is_beside(hits, grid, WALL_NOISE, is_wall)
    if len(lone := np.flatnonzero(is_off[1:-1] & ~(is_off[:-2] | is_off[2:]))):
        is_off[lone + 1] = ~_is_beside(hits[lone], grid, 2 * WALL_NOISE, is_wall)
    return is_off[1:-1]


def _is_beside(points: WorldPoints, grid: GridMap, within: float, holds: Callable) -> Array:
    """Whether `holds` is true of the flat index of a cell at most `within` from each point."""
    (rows, cols), reach = grid.shape, np.array([[-within], [0], [within]]) / grid.resolution
    x, y = grid.to_grid(points[:, 0], points[:, 1])
    x = np.minimum(np.maximum(x + reach, 0), cols - 1).astype(np.intp)
    y = np.minimum(np.maximum(y + reach, 0), rows - 1).astype(np.intp)
    return holds((cols * y[:, None] + x).reshape(9, -1)).any(axis=0)
