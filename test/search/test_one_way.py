"""Searches and floods with one-way zones, against SciPy's Dijkstra on the directed graph."""

from functools import partial
from itertools import product

import numpy as np
import pytest
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

import astar_planner as ap
from astar_planner import Planner, RouteGraph
from astar_planner.model.zones import Zone, Zones
from support.oracles import squares_of
from support.worlds import PLAIN, free_cells, random_map, random_settings, room


def random_zones(rng, grid):
    zones = []
    for _ in range(rng.integers(1, 6)):
        middle, size = rng.uniform(0, 1, 2) * grid.shape[::-1], rng.uniform(3, 40)
        corners = middle + rng.uniform(-size, size, (rng.integers(3, 5), 2))
        yaw = rng.choice([rng.uniform(-3, 3), rng.integers(8) * np.pi / 4 + grid.origin[2]])
        outline = np.column_stack(grid.to_world(*corners.T))
        zones.append(Zone((outline,), yaw % (2 * np.pi), rng.choice([0, 0, 30])))
    return Zones(zones)


def against_zones(grid, zones, step):
    squares = squares_of(grid)
    heading = np.arctan2(*step) + grid.origin[2]
    against = np.zeros(grid.shape, bool)
    for zone in zones:
        if np.cos(heading - zone.direction) < -1e-6:
            against |= shapely.intersects(
                shapely.make_valid(shapely.Polygon(zone.rings[0])), squares
            )
    return against


def directed_costs(planner, starts, against):
    """[start, row, col]. `against(step)` says in which cells a step is forbidden."""
    costs, (rows, cols) = planner.cell_costs, planner.grid.shape
    index, edges = np.arange(rows * cols).reshape(rows, cols), []

    def shifted(values, row, col, beyond=np.inf):
        return np.pad(values, 1, constant_values=beyond)[1 + row :, 1 + col :][:rows, :cols]

    for row, col in product((-1, 0, 1), repeat=2):
        if 0 < abs(row) + abs(col) <= planner.settings.connectivity // 4:
            cost = (costs + shifted(costs, row, col)) / 2 * np.hypot(row, col)
            legal = np.isfinite(cost + shifted(costs, row, 0) + shifted(costs, 0, col))
            forbidden = against((row, col))
            legal &= ~forbidden & ~shifted(forbidden, row, col, False)
            edges.append((cost[legal], index[legal], index[legal] + row * cols + col))
    cost, source, target = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_matrix((cost * planner.grid.resolution, (source, target)), (index.size,) * 2)
    return dijkstra(graph.tocsr(), indices=[index[s] for s in starts]).reshape(-1, rows, cols)


def assert_searches_equal(planner, starts, goals, expected):
    for (start, field), goal in product(zip(starts, expected, strict=True), goals):
        if np.isfinite(field[goal]):
            assert planner.search(start, goal).cost == pytest.approx(field[goal], rel=1e-5)
        else:
            with pytest.raises(ap.NoPathError):
                planner.search(start, goal)


@pytest.mark.parametrize("seed", range(1, 61))
def test_costs_equal_a_directed_dijkstra(seed):
    rng = np.random.default_rng(seed)
    grid = random_map(rng, 70 if seed > 3 else 25)
    heuristic, connectivity = "auto" if seed % 7 else "octile", 8 if seed % 6 else 4
    planner = Planner(grid, random_settings(rng, heuristic=heuristic, connectivity=connectivity))
    for _ in ("without tables", "with them"):
        planner.update_zones(zones := random_zones(rng, grid))
        if not (cells := free_cells(planner, rng, 12)):
            continue
        starts, points = cells[:3], [grid.centre_of(cell) for cell in cells]
        expected = directed_costs(planner, starts, partial(against_zones, grid, zones))
        assert planner.cost_field(points[0]) == pytest.approx(expected[0], rel=1e-8)
        table = np.array([field[tuple(np.transpose(cells))] for field in expected])
        assert planner.costs(points[:3], points) == pytest.approx(table, rel=1e-8)
        assert_searches_equal(planner, starts, cells, expected)
        planner.prepare()
        assert_searches_equal(planner, starts, cells, expected)


@pytest.mark.parametrize("seed", range(1, 31))
def test_searches_stay_exact_where_lanes_cross(seed):
    """There the allowed steps need not lie side by side."""
    rng = np.random.default_rng(seed)
    grid = random_map(rng, 70 if seed > 3 else 25)
    places = np.column_stack(grid.to_world(*(rng.uniform(0, 1, (6, 2)) * grid.shape[::-1]).T))
    graph = RouteGraph(rng.integers(6, size=(6, 2)).tolist(), dict(enumerate(places.tolist())))
    planner = Planner(grid, random_settings(rng), route_graph=graph)
    wrong_ways = planner._world.layers.wrong_ways()[1:-1, 1:-1]

    def against(step):
        return wrong_ways >> round(np.arctan2(*step) / (np.pi / 4)) % 8 & 1 == 1

    if cells := free_cells(planner, rng, 12):
        assert_searches_equal(
            planner, cells[:3], cells, directed_costs(planner, cells[:3], against)
        )


def test_a_goal_that_only_a_wrong_way_reaches_is_refused_with_that_reason():
    eastwards = Zones([Zone(([(2, -1), (4, -1), (4, 5), (2, 5)],), direction=0)])
    planner = Planner(room(resolution=0.25), PLAIN, zones=eastwards)
    assert planner.zones is eastwards
    assert planner.plan((1, 2), (5, 2)).length == pytest.approx(4)
    with pytest.raises(ap.NoPathError, match="wrong way"):
        planner.plan((5, 2), (1, 2))
    planner.update_zones(None)
    assert planner.plan((5, 2), (1, 2)).length == pytest.approx(4)
    with pytest.raises(ap.MapError, match="load_zones"):
        planner.update_zones("site.geojson")
