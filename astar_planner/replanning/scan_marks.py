"""Obstacles that a lidar has seen and that the map does not show."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import (
    Array,
    WorldPoints,
)
from astar_planner.model.geometry import Pose
from astar_planner.model.grid import GridMap

RAY_HALF_WIDTH = 0.75  # cells; a ray this near a mark passes through it
PLACE_SIZE = 0.25  # metres; a mark this near an expired one may be the same obstacle
NEIGHBOUR_ROWS, NEIGHBOUR_COLS = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)


class Scan(NamedTuple):
    sensor: Pose  # in the map's frame, when the scan was taken
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: Array


class ScanMarks:
    """`points` holds the latest hit in each marked cell. It outlives changes to the map."""

    def __init__(self) -> None:
        self.points = np.empty((0, 2))
        self._seen = np.empty(0)
        self._goal: object = None
        self._expired_at: dict[complex, float] = {}  # by place, during that goal

    def absorb(self, scan: Scan, grid: GridMap, threshold: int, now: float) -> None:
        """Clear the marks that rays pass through, then mark the hits.

        As in REP 117, +inf is free up to `range_max`; NaN, -inf and other readings out of range
        say nothing.
        """
        if not math.isfinite(scan.angle_min + scan.angle_increment):
            raise ValueError("the scan's angles are not finite: check the lidar's driver")
        ranges = np.asarray(scan.ranges, float)
        if not len(ranges):
            return
        is_hit = (ranges >= scan.range_min) & (ranges <= scan.range_max) & (ranges > 0)
        is_hit &= ranges < np.inf
        free_to = np.where(is_hit, ranges, np.where(ranges == np.inf, scan.range_max, 0.0))
        stays = ~self._seen_through(scan, free_to, grid.resolution)

        # Some drivers report "nothing there" as exactly range_max.
        beams = np.flatnonzero(is_hit & (ranges < scan.range_max))
        angles = scan.sensor[2] + scan.angle_min + scan.angle_increment * beams
        hits = np.column_stack([np.cos(angles), np.sin(angles)]) * ranges[beams, None]
        hits = _off_walls(hits + scan.sensor[:2], grid, threshold)

        points = np.concatenate([hits, self.points[stays]])
        seen = np.concatenate([np.full(len(hits), now), self._seen[stays]])
        _, newest_in_cell = np.unique(grid.flat_indices(points), return_index=True)
        self.points, self._seen = points[newest_in_cell], seen[newest_in_cell]

    def expire(self, now: float, persistence: float, goal: object = None) -> None:
        """Drop the marks that nothing has confirmed lately.

        While one `goal` lasts, a mark that has come back after expiring stays until a ray clears
        it. Otherwise the robot could shuttle for ever between obstacles that it keeps forgetting.
        """
        if goal is None or goal != self._goal:
            self._goal, self._expired_at = goal, {}
        stale = np.flatnonzero(now - self._seen > persistence)
        if not len(stale):
            return
        places = np.floor(self.points[stale] / PLACE_SIZE) @ (1, 1j)
        expired_at = [self._expired_at.setdefault(place, now) for place in places.tolist()]
        self._seen[stale[self._seen[stale] > expired_at]] = now
        if not (fresh := now - self._seen <= persistence).all():
            self.points, self._seen = self.points[fresh], self._seen[fresh]

    def _seen_through(self, scan: Scan, free_to: Array, resolution: float) -> Array:
        """Asks the nearest beam about each mark, which is far less work than tracing every ray."""
        dx, dy = (self.points - scan.sensor[:2]).T
        distance, step = np.hypot(dx, dy), abs(scan.angle_increment) or math.tau
        bearing = np.arctan2(dy, dx) - scan.sensor[2] - scan.angle_min
        swept = (math.copysign(1, scan.angle_increment) * bearing + step / 2) % math.tau - step / 2
        beam = np.rint(swept / step).clip(0, len(free_to) - 1)
        beside = np.abs(swept - beam * step) * distance
        passes = free_to[beam.astype(np.intp)] > distance + resolution
        return passes & (beside <= RAY_HALF_WIDTH * resolution) & (distance >= scan.range_min)


def _off_walls(hits: WorldPoints, grid: GridMap, threshold: int) -> Array:
    """The hits on the map that no wall within one cell accounts for."""
    indices = grid.flat_indices(hits)
    rows, cols = np.divmod(indices, grid.shape[1])
    around = np.ravel_multi_index(
        (rows + NEIGHBOUR_ROWS, cols + NEIGHBOUR_COLS), grid.shape, "clip"
    )
    return hits[(indices >= 0) & (grid.occupancy.take(around).max(axis=0) < threshold)]
