import numpy as np
import pytest

from astar_planner import GridMap, MapError, Planner, Settings
from support.oracles import expected_cell_costs
from support.worlds import drawn, random_map, random_settings, room


@pytest.mark.parametrize("seed", range(40))
def test_cell_costs_follow_the_cost_model(seed):
    rng = np.random.default_rng(seed)
    grid, settings = random_map(rng), random_settings(rng)
    costs = Planner(grid, settings).cell_costs
    np.testing.assert_allclose(costs, expected_cell_costs(grid, settings), rtol=0.016)


def test_distance_is_measured_to_the_square_and_not_to_its_centre():
    settings = Settings(robot_radius=1.5, inflation_radius=0, allow_unknown=True)
    assert Planner(drawn("#..."), settings).cell_costs.tolist() == [[np.inf, np.inf, 1, 1]]


def test_unknown_cells_and_the_edge_are_walls_unless_allowed():
    grey, black = room((2, 1, 3, 2, -1)), room((2, 1, 3, 2))
    assert np.array_equal(Planner(grey).cell_costs, Planner(black).cell_costs)
    assert np.isinf(Planner(grey).cell_costs[:4]).all()
    allowed = Planner(drawn("?..", 0.05), Settings(allow_unknown=True))
    assert allowed.cell_costs.tolist() == [[3, 1, 1]]


@pytest.mark.parametrize(("value", "cost"), [(-1, 1), (26, 1.53), (54, 2.09), (65, np.inf)])
def test_a_keepout_mask_adds_cost_below_its_threshold(value, cost):
    costs = Planner(room(), keepout=room((2, 1, 3, 3, value), resolution=0.5)).cell_costs
    assert costs[40, 50] == pytest.approx(cost, abs=0.02)
    assert costs[40, 80] == 1


@pytest.mark.compiled
def test_a_radius_of_hundreds_of_cells_does_not_overflow():
    grid = room((0, 0, 0.002, 0.002), size=(0.9, 0.3), resolution=0.002)
    expected = expected_cell_costs(grid, Settings(inflation_radius=0.7001))
    costs = Planner(grid, Settings(inflation_radius=0.7001)).cell_costs
    np.testing.assert_allclose(costs, expected, rtol=0.016)


def test_cartographers_walls_count_although_they_are_below_100():
    costs = Planner(GridMap([[51, 50, 0]], 2.0)).cell_costs
    assert costs.tolist() == [[np.inf, 2, 1]]


def test_a_costmap_is_not_inflated_again():
    settings = Settings(map_is_costmap=True, robot_radius=0)
    costs = Planner(GridMap([[100, 99, 75, 0]], 0.05), settings).cell_costs
    assert costs.tolist() == [[np.inf, np.inf, 2.5, 1]]


def test_the_costmap_view_uses_nav2s_scale():
    values = Planner(room((0, 0, 1, 4), (5, 0, 6, 4, -1))).costmap().occupancy[40]
    assert values[[0, 20, 60, 110]].tolist() == [100, 99, 0, -1]
    assert 98 >= values[24] > values[30] > 0


@pytest.mark.parametrize("yaw", [0, 0.7, np.pi, -1])
def test_cells_and_points_round_trip(yaw):
    grid = GridMap(np.zeros((7, 9)), 0.05, (-3.2, 1.7, yaw))
    assert all(grid.cell_at(*grid.centre_of(cell)) == cell for cell in np.ndindex(7, 9))
    along_x = np.subtract(grid.centre_of((0, 1)), grid.centre_of((0, 0)))
    assert along_x == pytest.approx([0.05 * np.cos(yaw), 0.05 * np.sin(yaw)])


def test_true_is_occupied():
    assert GridMap([[True, False]]).occupancy.tolist() == [[100, 0]]


def test_a_map_of_zeros_and_ones_warns_once(caplog):
    ones = GridMap(np.eye(9))
    planner = Planner(GridMap(np.eye(9) == 1), keepout=ones)
    planner.update_map(GridMap(np.zeros((9, 9))))
    Planner(ones, Settings(occupied_threshold=1))
    assert not caplog.records
    planner.update_map(ones)
    planner.update_map(GridMap(np.eye(8)))
    assert caplog.text.count("no value above 1") == 1
    Planner(ones)
    assert caplog.text.count("no value above 1") == 2


def test_a_map_does_not_change_with_its_source_array():
    source = np.zeros((2, 2), np.int8)
    grid = GridMap(source)
    source[0, 0] = 100
    assert not grid.occupancy.any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((0, 3)),), "empty"),
        (([1, 2],), "shape"),
        (([[0], [0, 0]],), "occupancy"),
        (([[101]],), "0 to 100"),
        (([[-2]],), "0 to 100"),
        ((np.uint8([[255]]),), "0 to 100"),
        (([[np.nan]],), "0 to 100"),
        (([[0.7]],), "whole numbers"),
        (([["a"]],), "numbers"),
        (([[0]], 0), "resolution"),
        (([[0]], np.nan), "resolution"),
        (([[0]], "fine"), "resolution"),
        (([[0]], 1, (0, np.inf, 0)), "origin"),
        (([[0]], 1, (1e300, 0, 0)), "origin"),
    ],
)
def test_an_unusable_map_names_the_cause(arguments, cause):
    with pytest.raises(MapError, match=cause):
        GridMap(*arguments)
