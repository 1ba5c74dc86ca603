import numpy as np
import pytest
import shapely

from astar_planner import GridMap, RouteGraph, Settings, Zone, Zones
from astar_planner.costmap.layers import Layers
from astar_planner.kernels import cells
from astar_planner.legs.disc.one_way import goes_the_wrong_way
from astar_planner.model.window import Window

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


@pytest.mark.parametrize("seed", range(10))
def test_a_cell_is_in_a_zone_if_its_centre_is(seed):
    rng = np.random.default_rng(seed)
    (grid, centres), yaw = some_map(rng), rng.uniform(-3, 3)
    angles, middle = np.linspace(0, 6, 9)[:: rng.choice([1, -1])], grid.centre_of((20, 25))
    outline = middle + np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(1, 4, (9, 1))
    hole = middle + (outline - middle) / 3
    inside = shapely.contains(shapely.Polygon(outline, [hole]), centres)
    for cost, code in ((30, 30), (65, cells.KEEPOUT)):
        layers = Layers(grid, Settings(), zones=Zones([Zone((outline, hole), yaw, cost)]))
        assert np.array_equal(layers.codes()[1:-1, 1:-1], inside * code)
    against = np.cos(DIRECTIONS + grid.origin[2] - yaw) < 0
    assert np.array_equal(forbidden_steps(layers), inside[..., None] & against)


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
