"""Generated maps, and seeded queries on any map."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import distance_transform_edt

from astar_planner import GridMap, Planner, RouteGraph
from astar_planner.model.arrays import Array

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


def nav2_costmap(occupancy: Array, resolution: float) -> Array:
    """As Nav2's inflation layer makes it: a radius of 0.22 m, 0.7 m of cost, a factor of 3."""
    metres = distance_transform_edt(occupancy < 65) * resolution
    cost = np.where(metres <= 0.7, 1 + 97 * np.exp(-3 * (metres - 0.22)), 0)
    values = np.select([metres == 0, metres <= 0.22, occupancy < 0], [100, 99, -1], cost)
    return values.astype(np.int8)


def crowded_costmaps(grid: GridMap, people: int, seed: int, steps: int = 1) -> Iterator[GridMap]:
    """People of 0.25 m radius walk right up to the walls, so many `steps` of 0.2 m a costmap."""
    empty, rng = nav2_costmap(grid.occupancy, grid.resolution), np.random.default_rng(seed)
    reach = int(1 / grid.resolution)
    gaps = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) * grid.resolution
    person = nav2_costmap(100 * (gaps <= 0.25), grid.resolution)
    is_floor = (empty >= 0) & (empty < 99)
    places = rng.choice(np.argwhere(is_floor), people).astype(float)
    headings = rng.uniform(0, 2 * np.pi, people)
    while True:
        values = np.pad(empty, reach)
        for row, col in places.astype(int):
            under = values[row : row + len(person), col : col + len(person)]
            np.maximum(under, person, out=under, where=(under >= 0) | (person >= 99))
        yield GridMap(values[reach:-reach, reach:-reach], grid.resolution, grid.origin)
        for _ in range(steps):
            ahead = places + 0.2 / grid.resolution * np.column_stack(
                [np.sin(headings), np.cos(headings)]
            )
            ahead = ahead.clip(0, np.subtract(grid.shape, 1))
            may_walk = is_floor[tuple(ahead.astype(int).T)]
            places[may_walk] = ahead[may_walk]
            headings[~may_walk] = rng.uniform(0, 2 * np.pi, (~may_walk).sum())


def lattice(grid: GridMap, lanes: int) -> RouteGraph:
    """About so many lanes, in two-way pairs between the points of a square lattice on the map."""
    side = round((lanes / 4) ** 0.5) + 1
    rows, cols = np.indices((side, side)).reshape(2, -1)
    x, y = grid.to_world(
        (cols + 1) / (side + 1) * grid.shape[1], (rows + 1) / (side + 1) * grid.shape[0]
    )
    ids = np.arange(side * side).reshape(side, side)
    pairs = np.concatenate([np.stack([a[:-1], a[1:]], -1).reshape(-1, 2) for a in (ids, ids.T)])
    edges = np.concatenate([pairs, pairs[:, ::-1]]).tolist()
    return RouteGraph(edges, dict(enumerate(zip(x.tolist(), y.tolist(), strict=True))))
