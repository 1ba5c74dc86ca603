"""Zones and one-way lanes, laid over a window of the map. Arrays have a border of one cell."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

from astar_planner.kernels.cells import KEEPOUT, OBSTACLE
from astar_planner.kernels.costmap.one_way import against_and_along, paint_lanes
from astar_planner.model.arrays import Array, Codes, WorldPoints, WrongWays
from astar_planner.model.grid import GridMap
from astar_planner.model.window import Window
from astar_planner.model.zones import Zone, Zones, enclosed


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
    for zone, part, inside in _zones_in(zones, grid, window, lambda zone: zone.cost > 0):
        old = codes[part][inside]
        if zone.cost >= threshold:
            codes[part][inside] = old * (old > OBSTACLE) | KEEPOUT
        else:
            codes[part][inside] = np.maximum(old, zone.cost)


def add_zone_directions(zones: Zones, grid: GridMap, window: Window, wrong_ways: WrongWays) -> None:
    for zone, part, inside in _zones_in(zones, grid, window, lambda z: z.direction is not None):
        against, _ = against_and_along((zone.direction or 0.0) - grid.origin[2])
        np.bitwise_or(wrong_ways[part], np.uint32(against), out=wrong_ways[part], where=inside)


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


def _zones_in(
    zones: Zones, grid: GridMap, window: Window, is_wanted: Callable[[Zone], bool]
) -> Iterator[tuple[Zone, tuple[slice, slice], Array]]:
    """With the part of the window's array that each covers, and which cells of that it holds."""
    on_map = window.grown(1, grid.shape)
    for zone in filter(is_wanted, zones.near(_corners(grid, window))):
        rings = [grid.grid_points(ring) for ring in zone.rings]
        top, bottom, left, right = Window.around(rings[0], 0, grid.shape).overlap(on_map)
        inside = enclosed((ring - (left, top) for ring in rings), bottom - top, right - left)
        rows, cols = (
            (top - window.top, bottom - window.top),
            (left - window.left, right - window.left),
        )
        yield zone, Window(*rows, *cols).bordered_cells, inside


def _corners(grid: GridMap, window: Window) -> WorldPoints:
    x, y = np.meshgrid([window.left - 1, window.right + 1], [window.top - 1, window.bottom + 1])
    return np.column_stack(grid.to_world(x.ravel(), y.ravel()))
