import numpy as np
import pytest
import shapely

from astar_planner import GridMap, NoPathError, Planner, RouteGraph, Settings, Zone, Zones
from astar_planner.costmap.layers import Layers
from astar_planner.kernels import cells
from astar_planner.model.window import Window
from astar_planner.planning.validity import goes_the_wrong_way
from support.oracles import squares_of
from support.worlds import room

DIRECTIONS = np.arange(8) * np.pi / 4


def some_map(rng):
    grid = GridMap(np.zeros((40, 50)), 0.1, (*rng.uniform(-5, 5, 2), rng.uniform(-3, 3)))
    rows, cols = np.indices(grid.shape)
    return grid, shapely.points(*grid.to_world(cols + 0.5, rows + 0.5))


def forbidden_steps(layers):
    """[row, col, direction], having checked that a window agrees with the whole."""
    whole = layers.wrong_ways()[1:-1, 1:-1]
    assert np.array_equal(layers.wrong_ways(Window(5, 22, 9, 31)), whole[4:23, 8:32])
    return (whole[..., None] >> np.arange(8, dtype=np.uint32) & 1).astype(bool)


def a_star_with_a_hole(rng, middle):
    angles = np.linspace(0, 6, 9)[:: rng.choice([1, -1])]
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(1, 4, (9, 1))
    return middle + outline, middle + outline * rng.choice([0.3, 0.99])


def a_sliver(rng, middle):
    along = rng.uniform(-3, 3, 2)
    across = rng.normal(size=2) * rng.choice([1e-4, 0.04])
    return (middle + np.array([-along, along, along + across, across - along]),)


def a_speck(rng, middle):
    return (middle + rng.uniform(-0.02, 0.02, (3, 2)),)


@pytest.mark.parametrize("shape", [a_star_with_a_hole, a_sliver, a_speck])
@pytest.mark.parametrize("seed", range(10))
def test_a_zone_holds_every_cell_that_it_overlaps(seed, shape):
    rng = np.random.default_rng(seed)
    grid, _ = some_map(rng)
    yaw = rng.uniform(-3, 3)
    rings = shape(rng, np.array(grid.to_world(*rng.uniform(0, 40, 2))))
    overlapped = shapely.intersects(shapely.Polygon(rings[0], rings[1:]), squares_of(grid))
    assert overlapped.any()
    for cost, code in ((30, 30), (65, cells.KEEPOUT)):
        layers = Layers(grid, Settings(), zones=Zones([Zone(rings, yaw, cost)]))
        assert np.array_equal(layers.codes()[1:-1, 1:-1], overlapped * code)
    against = np.cos(DIRECTIONS + grid.origin[2] - yaw) < 0
    assert np.array_equal(forbidden_steps(layers), overlapped[..., None] & against)


@pytest.mark.parametrize("origin", [(0, 0), (-10.15, 7.3), (389_000.1, 5_819_000.7)])
def test_a_zone_along_the_edges_of_cells_takes_none_beyond_them(origin):
    grid = GridMap(np.zeros((20, 20)), 0.05, origin)
    outline = np.array([(0.15, 0.3), (0.7, 0.3), (0.7, 0.35), (0.15, 0.35)]) + origin
    codes = Layers(grid, Settings(), zones=Zones([Zone((outline,), cost=9)])).codes()
    assert np.argwhere(codes[1:-1, 1:-1]).tolist() == [[6, col] for col in range(3, 14)]


@pytest.mark.parametrize("seed", range(10))
def test_a_finer_mask_forbids_every_cell_that_it_overlaps(seed):
    rng = np.random.default_rng(seed)
    grid, _ = some_map(rng)
    origin = *grid.centre_of((20, 25)), rng.choice([grid.origin[2], rng.uniform(-3, 3)])
    mask = GridMap(rng.random((60, 60)) < 0.005, rng.uniform(0.005, 0.05), origin)
    forbidden = shapely.union_all(squares_of(mask)[mask.occupancy > 0])
    is_keepout = Layers(grid, Settings(), mask).codes()[1:-1, 1:-1] == cells.KEEPOUT
    assert is_keepout[shapely.intersects(forbidden, squares_of(grid))].all()
    assert (shapely.distance(forbidden, squares_of(grid)[is_keepout]) < grid.resolution).all()


@pytest.mark.parametrize("rule", [{"cost": 100}, {"direction": np.pi}])
def test_a_zone_thinner_than_a_cell_is_not_crossed(rule):
    strip = Zone(([(3.03, -1), (3.07, -1), (3.07, 5), (3.03, 5)],), **rule)
    with pytest.raises(NoPathError):
        Planner(room(), zones=Zones([strip])).plan((1, 2), (5, 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_lane_forbids_what_goes_against_it_unless_another_allows_that(seed):
    rng = np.random.default_rng(seed)
    grid, centres = some_map(rng)
    places = rng.uniform(-10, 60, (5, 2))
    places[1, 1] = places[0, 1]
    points, edges = np.column_stack(grid.to_world(*places.T)), [(0, 1), (1, 2), (3, 4), (4, 3)]
    against, along = np.zeros((2, *grid.shape, 8), bool)
    for a, b in edges:
        near = shapely.distance(shapely.LineString(points[[a, b]]), centres)[..., None] < 0.72
        component = np.cos(DIRECTIONS - np.arctan2(*(places[b] - places[a])[::-1]))
        against |= near & (component < -1e-9) & ((b, a) not in edges)
        along |= near & (component > 1e-9)
    layers = Layers(grid, Settings(), route_graph=RouteGraph(edges, dict(enumerate(points))))
    assert np.array_equal(forbidden_steps(layers), against & ~along)


@pytest.mark.parametrize("yaw", [0, np.pi / 2, 0.4, -2.2])
def test_no_line_with_a_component_against_a_zone_passes(yaw):
    zones = Zones([Zone(([(0, 0), (9, 0), (9, 9), (0, 9)],), yaw)])
    layers = Layers(GridMap(np.zeros((9, 9)), 1.0), Settings(), zones=zones)
    for turn in np.linspace(-np.pi, np.pi, 49):
        line = np.array([(4.5, 4.5), (4.5 + np.cos(yaw + turn), 4.5 + np.sin(yaw + turn))])
        if np.cos(turn) < -1e-9:
            assert goes_the_wrong_way(layers, line)
        elif np.cos(turn) > 0.26 or yaw in (0, np.pi / 2):
            assert not goes_the_wrong_way(layers, line)
