"""A guess at a map as it will be once the people in it have walked on. It need not be right."""

from collections.abc import Callable

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.kernels.cells import WALL
from astar_planner.kernels.costmap.inflation import CostModel, inflate
from astar_planner.model.arrays import Array, Occupancy
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN_OCCUPANCY

# In metres.
WIDEST_GROUP = 1.3
THICKEST_BODY = 0.45  # the radius of a disc that fits in no person
THINNEST_BODY = 0.1  # and of one that fits in every person, but not in a thin wall
WIDEST_HALO = 2.0
FARTHEST_CELLS = 200
ROWS_PER_STRIP = 128


def without_passers_by(
    occupancy: Occupancy, least_wall: int, resolution: float, check: Callable[[], None]
) -> tuple[Occupancy, Array]:
    """Erases obstacles of a person's size, and the cost that a costmap has put round them.

    Also returns the cells near those that touched a wall, of which a sliver may be left.
    """
    walls, group = occupancy >= least_wall, WIDEST_GROUP / resolution
    apart = _small_parts(within(walls, 0.75), group) & walls  # grown to join cells at corners
    thin = walls & ~apart & ~_opened(walls, THICKEST_BODY / resolution, slack=0.75)
    thin &= _short_runs(thin, group) & _short_runs(thin.T.copy(), group).T
    check()
    core = THINNEST_BODY / resolution
    touching = _small_parts(_opened(thin, core, slack=core + 1) & thin, group)

    check()
    halo = min(WIDEST_HALO / resolution, FARTHEST_CELLS)
    distances = squared_distances(walls & ~apart & ~touching, halo)
    # The least value that the map has at each distance from a wall is that of the wall alone.
    by_distance = np.full(distances.max() + 1, OCCUPIED, np.uint8)
    np.minimum.at(by_distance, distances.ravel(), occupancy.view(np.uint8).ravel())
    by_distance = np.minimum.accumulate(by_distance)
    by_distance[-1] = FREE
    erased = np.minimum(occupancy, by_distance.view(np.int8)[distances])
    return np.where(within(apart | touching, halo), erased, occupancy), within(touching, halo)


def without_frontier(occupancy: Occupancy, resolution: float) -> Occupancy:
    """Frees the unknown cells that a passing person's cost may be written over."""
    near = within((occupancy >= FREE) & (occupancy < OCCUPIED - 1), WIDEST_HALO / 2 / resolution)
    return np.where(near & (occupancy == UNKNOWN_OCCUPANCY), np.int8(FREE), occupancy)


def within(cells: Array, radius: float) -> Array:
    """Whether each centre is within `radius` cells of the square of one of the `cells`."""
    radius = min(radius, FARTHEST_CELLS)
    return squared_distances(cells, radius) <= 4 * radius**2


def squared_distances(cells: Array, reach: float) -> Array:
    """In half cells. All those beyond `reach` have one value."""
    tables = np.zeros(256, np.int32), np.zeros(int(4 * reach**2) + 2, np.int32)
    model = CostModel(*tables, int(reach + 0.5), keeps_distances=True)
    results = [np.empty(cells.shape, kind) for kind in (np.int16, np.uint8, np.int32)]
    scratch = np.empty((ROWS_PER_STRIP + 2, cells.shape[1] + 2 * model.reach), np.int32)
    codes = cells * np.uint8(WALL)
    for row in range(0, len(cells), ROWS_PER_STRIP):
        inflate(codes, model, row, 0, scratch[2:][: len(cells) - row], scratch[:2], *results)
    return results[-1]


def _opened(cells: Array, radius: float, slack: float) -> Array:
    """What the discs that fit inside the `cells` cover, and `slack` more."""
    return within(~within(~cells, radius), radius + slack)


def _small_parts(cells: Array, widest: float) -> Array:
    parts, stride = _parts_of(cells), cells.shape[1] + 2
    is_small = np.ones(parts.count + 1, bool)
    for first, end in ((parts.starts // stride,) * 2, (parts.starts % stride, parts.ends % stride)):
        least, most = np.full(len(is_small), np.inf), np.zeros(len(is_small))
        np.minimum.at(least, parts.labels, first.astype(float))
        np.maximum.at(most, parts.labels, end.astype(float))
        is_small &= most - least <= widest
    return parts.painted(is_small[parts.labels])


def _short_runs(cells: Array, longest: float) -> Array:
    parts = _parts_of(cells)
    return parts.painted(parts.ends - parts.starts <= longest)


def _parts_of(cells: Array) -> ConnectedComponents:
    return ConnectedComponents(np.pad(~cells, 1, constant_values=True).view(np.uint8), 1)
