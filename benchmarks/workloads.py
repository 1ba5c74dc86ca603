"""Generated maps, and seeded queries on any map."""

import numpy as np

from astar_planner import GridMap, Planner

Query = tuple[tuple[int, int], tuple[int, int]]


def cluttered_hall(side: int, seed: int = 0) -> GridMap:
    """A square hall of 5 cm cells with racks and crates on about a tenth of its floor."""
    rng = np.random.default_rng(seed)
    occupancy = np.zeros((side, side), np.int8)
    for row, col in rng.integers(side, size=(side * side // 20_000, 2)):
        height, width = rng.permutation([rng.integers(10, 40), rng.integers(10, 160)])
        occupancy[row : row + height, col : col + width] = 100
    return GridMap(occupancy, 0.05)


def queries(planner: Planner, count: int, seed: int) -> list[Query]:
    """Random pairs of cells in the largest region."""
    regions = planner.regions()
    cells = np.flatnonzero(regions == np.bincount(regions.ravel())[1:].argmax() + 1)
    pairs = np.random.default_rng(seed).choice(cells, (count, 2)).tolist()
    return [(divmod(a, regions.shape[1]), divmod(b, regions.shape[1])) for a, b in pairs]


def in_metres(grid: GridMap, pairs: list[Query]) -> list[tuple[tuple[float, float], ...]]:
    return [tuple(map(grid.centre_of, pair)) for pair in pairs]


def with_box(grid: GridMap, cell: tuple[int, int]) -> GridMap:
    occupancy = grid.occupancy.copy()
    occupancy[cell[0] : cell[0] + 10, cell[1] : cell[1] + 10] = 100
    return GridMap(occupancy, grid.resolution, grid.origin)
