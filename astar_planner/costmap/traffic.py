"""Zones and one-way lanes, laid over a window of the map. Arrays have a border of one cell."""

from typing import Any, Protocol

import numpy as np

from astar_planner.kernels.cells import KEEPOUT, OBSTACLE
from astar_planner.kernels.costmap.one_way import against_and_along, paint_lanes
from astar_planner.kernels.costmap.polygons import paint_polygon
from astar_planner.kernels.grid.moves import IRREGULAR
from astar_planner.model.arrays import Array, Codes, WorldPoints, WrongWays
from astar_planner.model.grid import GridMap
from astar_planner.model.window import Window
from astar_planner.model.zones import Zone, Zones

NO_STEP_RULES = np.empty(0, np.uint16)


class LaneGraph(Protocol):
    """As much of a `RouteGraph` as is needed here."""

    points: Any
    sources: Any
    targets: Any

    @property
    def is_one_way(self) -> Array: ...


def add_zone_costs(
    zones: Zones, threshold: int, grid: GridMap, window: Window, codes: Codes
) -> None:
    for zone in zones.near(_corners(grid, window)):
        if zone.cost > 0:
            part, is_covered = _covered_part(zone, grid, window, codes)
            old = part[is_covered]
            if zone.cost >= threshold:
                part[is_covered] = np.where(old > OBSTACLE, old | KEEPOUT, KEEPOUT)
            else:
                part[is_covered] = np.maximum(old, zone.cost)


def add_zone_directions(zones: Zones, grid: GridMap, window: Window, wrong_ways: WrongWays) -> None:
    for zone in zones.near(_corners(grid, window)):
        if zone.direction is not None:
            part, is_covered = _covered_part(zone, grid, window, wrong_ways)
            against, _ = against_and_along(zone.direction - grid.origin[2])
            np.bitwise_or(part, np.uint32(against), out=part, where=is_covered)


def add_lane_directions(
    graph: LaneGraph, reach: float, grid: GridMap, window: Window, wrong_ways: WrongWays
) -> None:
    """`reach` is in metres, from a lane's centre line. Zones come after this, since it erases."""
    corners = _corners(grid, window)
    low, high = corners.min(axis=0) - reach, corners.max(axis=0) + reach
    x, y = graph.points.T
    # Both ends of a lane that is of no concern lie beyond the same side.
    beyond = (x < low[0]) | (x > high[0]) << 1 | (y < low[1]) << 2 | (y > high[1]) << 3
    near = np.flatnonzero(beyond[graph.sources] & beyond[graph.targets] == 0)
    ends = graph.points[np.column_stack([graph.sources[near], graph.targets[near]]).ravel()]
    lanes = (grid.grid_points(ends) - (window.left - 0.5, window.top - 0.5)).reshape(-1, 4)
    paint_lanes(lanes, graph.is_one_way[near], reach / grid.resolution, wrong_ways)


def _covered_part(zone: Zone, grid: GridMap, window: Window, array: Array) -> tuple[Array, Array]:
    """The part of the window's `array` round a zone, and which cells of that the zone overlaps."""
    rings = [grid.grid_points(ring) for ring in zone.rings]
    box = Window.around(rings[0], 0, grid.shape).overlap(window.grown(1, grid.shape))
    part = array[box.moved(-window.top, -window.left).bordered_cells]
    starts = np.concatenate(rings) - (box.left, box.top)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]) - (box.left, box.top)
    is_covered = np.zeros(part.shape, np.uint8)
    paint_polygon(starts, ends, is_covered)
    return part, is_covered.view(bool)


def _corners(grid: GridMap, window: Window) -> WorldPoints:
    x, y = np.meshgrid([window.left - 1, window.right + 1], [window.top - 1, window.bottom + 1])
    return np.column_stack(grid.to_world(x.ravel(), y.ravel()))


def step_rules(wrong_ways: WrongWays) -> Array:
    """By node, as searches and floods read them: see `kernels.grid.moves.allowed_moves`."""
    own = wrong_ways.astype(np.uint8).ravel()
    stride = wrong_ways.shape[1]
    is_irregular = _HAS_GAPS.take(own)
    for shift in (1, stride - 1, stride, stride + 1):
        differs = own[shift:] != own[:-shift]
        is_irregular[shift:] |= differs
        is_irregular[:-shift] |= differs
    return is_irregular * np.uint16(IRREGULAR) | own


def _has_gaps(forbidden: int) -> bool:
    """Whether a direction is forbidden that lies between two allowed ones, the short way round."""
    allowed = [not forbidden >> (direction & 7) & 1 for direction in range(11)]
    spans = (allowed[first : first + length] for first in range(8) for length in (3, 4))
    return any(span[0] and span[-1] and not all(span) for span in spans)


_HAS_GAPS = np.array([_has_gaps(forbidden) for forbidden in range(256)])
