from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import astar_planner as ap
from astar_planner import GridMap, Planner, Settings
from astar_planner.costmap.layers import Layers
from astar_planner.planning.validity import is_valid
from support import oracles
from support.seeds import seeds
from support.worlds import free_cells, random_map, random_settings, room, scribble, two_doors


def is_valid_on(grid, marks, path):
    return is_valid(Layers(grid, Settings(), None, np.reshape(marks, (-1, 2))), path)


@pytest.mark.parametrize("seed", range(30))
def test_any_sequence_of_updates_equals_a_rebuild(seed):
    rng = np.random.default_rng(seed)
    largest = 60 if seed % 5 else 400
    grid, settings = random_map(rng, largest), random_settings(rng, max_table_memory=2)
    planner, keepout, points = Planner(grid, settings), None, np.empty((0, 2))
    for change in rng.choice(["edit"] * 4 + ["marks"] * 3 + ["map", "zones", "settings"], 10):
        if rng.random() < 0.5:
            planner.prepare()
        if change == "edit":
            occupancy = grid.occupancy.copy()
            for _ in range(rng.integers(1, 4)):
                scribble(rng, occupancy)
            planner.update_map(grid := GridMap(occupancy, grid.resolution, grid.origin))
        elif change == "marks":
            places = rng.uniform(-0.1, 1.1, (rng.integers(6), 2)) * grid.shape[::-1]
            planner.update_obstacles(points := np.column_stack(grid.to_world(*places.T)))
        elif change == "map":
            planner.update_map(grid := random_map(rng, largest))
        elif change == "zones":
            planner.update_keepout(keepout := room((1, 1, 1.5, 2), origin=grid.origin))
        else:
            planner.update_settings(settings := random_settings(rng, max_table_memory=2))
        marked = grid.occupancy.copy()
        for cell in filter(grid.contains, (grid.cell_at(*point) for point in points)):
            marked[cell] = 100
        rebuilt = Planner(GridMap(marked, grid.resolution, grid.origin), settings, keepout=keepout)
        assert np.array_equal(planner.cell_costs, rebuilt.cell_costs)
        assert np.array_equal(planner.regions(), rebuilt.regions())
        if cells := free_cells(planner, rng, 6):
            oracles.assert_searches_are_cheapest(planner, cells[0], cells[1:])


def test_obstacles_come_and_go_without_retiring_the_tables():
    planner = Planner(two_doors())
    planner.update_obstacles([(1, 3)])
    planner.prepare()
    planner.update_map(two_doors(lower=False))
    planner.update_obstacles([])
    planner.update_map(two_doors())
    planner.update_settings(Settings(goal_tolerance=0))
    assert planner.is_prepared


@pytest.mark.parametrize(
    "change",
    [
        lambda planner: planner.update_map(two_doors()),
        lambda planner: planner.update_map(room()),
        lambda planner: planner.update_settings(Settings(robot_radius=0.1)),
        lambda planner: planner.update_settings(Settings(connectivity=4)),
    ],
)
@pytest.mark.parametrize("during_the_build", [False, True])
@pytest.mark.compiled
def test_a_cheaper_cell_new_geometry_or_new_settings_retire_them(change, during_the_build):
    planner = Planner(two_doors(lower=False))
    asked = count()
    planner.prepare(lambda: during_the_build and next(asked) == 20 and change(planner))
    assert planner.is_prepared != during_the_build
    change(planner)
    assert not planner.is_prepared


@pytest.mark.compiled
def test_tables_cut_the_work():
    planner = Planner(two_doors(lower=False))
    before = planner.search((20, 20), (20, 100)).expanded
    planner.prepare()
    assert planner.search((20, 20), (20, 100)).expanded < before / 2


def test_an_identical_map_or_mask_changes_nothing():
    planner = Planner(two_doors(), keepout=room((1, 1, 2, 2)))
    costs = planner.cell_costs
    planner.update_map(two_doors())
    planner.update_keepout(room((1, 1, 2, 2)))
    assert planner.cell_costs is costs


def test_a_refused_update_leaves_the_planner_as_it_was():
    planner = Planner(two_doors())
    with pytest.raises(ValueError, match="inflation_radius"):
        planner.update_map(GridMap([[0]], 0.0002))
    with pytest.raises(ValueError, match="robot_radius"):
        planner.update_settings(Settings(robot_radius=99))
    assert planner.plan((1, 1), (5, 1)).length == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(
    ("box", "marks", "is_clear"),
    [
        ((3, 1.25, 4, 2), [], True),
        ((3, 1.2, 4, 2), [], False),
        ((3, 0, 4, 2, -1), [], False),
        ((0, 0, 0, 0), [(3, 1.1)], False),
    ],
)
def test_a_path_can_be_checked_against_a_map_before_inflating_it(box, marks, is_clear):
    path = Planner(room()).plan((1, 1), (5, 1))
    assert is_valid_on(room(box), marks, path) == is_clear


@pytest.mark.parametrize("y", [1, 1.2, 1.23])
def test_a_via_point_on_the_edge_of_unknown_space_passes_the_recheck(y):
    grid = room((0, 0, 1, 4, -1))
    path = Planner(grid).plan((2, 2), (2, 0.5), via=[(1, y)])
    assert np.isfinite(Planner(grid).remaining_cost(path))
    assert is_valid_on(grid, [], path)


def test_a_strip_of_unknown_cells_between_two_poses_blocks_a_path():
    planner = Planner(room(), Settings(path_spacing=2, robot_radius=0))
    path = planner.plan((1, 1), (5, 1))
    planner.update_map(room((1.5, 0, 1.55, 4, -1)))
    assert planner.remaining_cost(path) == np.inf


def test_obstacles_may_have_a_third_column():
    flat, tall = Planner(room()), Planner(room())
    flat.update_obstacles([(1, 2), (3, 2.5)])
    tall.update_obstacles([(1, 2, 0.3), (3, 2.5, 0.4), (np.nan, 1, 1)])
    assert np.array_equal(flat.cell_costs, tall.cell_costs)
    with pytest.raises(ValueError, match="N x 2"):
        tall.update_obstacles(np.ones((2, 6)))


def test_refusals_caused_by_marks_inflate_the_map_only_once():
    planner, explained = Planner(two_doors(upper=False)), []
    for y in (1, 1.05):
        planner.update_obstacles([(3, y - 0.2), (3, y + 0.2)])
        with pytest.raises(ap.NoPathError, match="obstacles that the scan saw"):
            planner.plan((1, 1), (5, 1))
        explained += planner._world.relaxed_regions.values()
    assert explained[0] is explained[1]


class TestKeepout:
    def test_zones_are_inflated_like_walls(self):
        zone = (2, 1, 3, 2)
        with_zone = Planner(room(), keepout=room(zone, resolution=0.25))
        assert np.array_equal(with_zone.cell_costs, Planner(room(zone)).cell_costs)

    @pytest.mark.parametrize("seed", range(10))
    def test_no_path_enters_a_zone_of_any_geometry(self, seed):
        rng = np.random.default_rng(seed)
        resolution, origin = rng.choice([0.01, 0.04, 0.2]), (3, 2, rng.uniform(-3, 3))
        mask = room(
            (0.4, 0.2, 0.4 + resolution, 1), size=(1, 1), resolution=resolution, origin=origin
        )
        path = Planner(room(), Settings(inflation_radius=0), keepout=mask).plan((0.5, 2), (5.5, 2))
        assert oracles.least_clearance(mask, path.poses) >= 0.22

    @pytest.mark.compiled
    def test_a_robot_deep_inside_takes_the_shortest_way_out(self):
        size, zone = (20, 12), (2, 2, 18, 12)
        mask = room(zone, size=size)
        path = Planner(room(size=size), keepout=mask).plan((7, 9), (19, 9))
        assert oracles.steps(path.poses[: path.clear_from + 1]).sum() == pytest.approx(
            5.22, abs=0.05
        )
        assert oracles.least_clearance(mask, path.poses[path.clear_from :]) >= 0.22

    def test_the_way_out_keeps_clear_of_walls(self):
        walls = room((1.6, 1, 1.7, 3))
        planner = Planner(walls, keepout=room((1.2, 0, 5, 4)))
        path = planner.plan((2.1, 2), (0.5, 2))
        assert oracles.least_clearance(walls, path.poses) >= 0.22
        assert np.isfinite(planner.remaining_cost(path))
        planner.update_obstacles([path.poses[path.clear_from // 2, :2]])
        assert planner.remaining_cost(path) == np.inf

    def test_a_tight_start_does_not_excuse_the_rest_of_the_way_out(self):
        walls = room((0, 0, 6, 0.05))
        planner = Planner(walls, keepout=room((0, 0, 5, 4)))
        path = planner.plan((1, 0.13), (5.7, 2))
        assert np.isfinite(planner.remaining_cost(path))
        assert is_valid_on(walls, [], path)
        beside = path.poses[[60], :2] + (0, 0.16)
        planner.update_obstacles(beside)
        assert planner.remaining_cost(path) == np.inf
        assert not is_valid_on(walls, beside, path)

    @pytest.mark.parametrize("allow_unknown", [False, True])
    def test_a_robot_between_a_wall_and_a_zone_leaves_along_it(self, allow_unknown):
        walls, mask = room((0, 0, 6, 0.05)), room((0, 0.35, 5, 4))
        planner = Planner(walls, Settings(allow_unknown=allow_unknown), keepout=mask)
        path = planner.plan((2, 0.34), (5.7, 2))
        assert oracles.least_clearance(walls, path.poses) >= 0.22
        assert oracles.least_clearance(mask, path.poses) > 0

    def test_a_robot_that_grazed_a_zone_is_not_sent_across_it(self):
        with pytest.raises(ap.NoPathError, match="keepout"):
            Planner(room(), keepout=room((2, 0, 4, 4))).plan((2.05, 2), (5, 2))

    def test_the_margin_of_a_zone_can_be_left_whatever_the_tolerance(self):
        settings = replace(Settings(), robot_radius=0.6, start_tolerance=0.1)
        path = Planner(room(), settings, keepout=room((3, 0, 4, 4))).plan((2.95, 2), (1, 2))
        assert path.poses[:, 0].max() == 2.95

    def test_the_margin_of_a_zone_is_no_licence_to_graze_walls(self):
        walls = room((1.25, 0, 1.3, 1.4), (1.25, 1.7, 1.3, 4))
        with pytest.raises(ap.PlanningError):
            Planner(walls, keepout=room((0, 0, 1, 4))).plan((1.01, 1.5), (2.7, 1.5))

    def test_a_new_wall_inside_a_zone_is_a_change(self):
        planner = Planner(room(), keepout=room((0, 0, 4, 4)))
        path = planner.plan((2, 2), (5, 2))
        planner.update_map(room((3, 1.5, 3.1, 2.5)))
        assert planner.remaining_cost(path) == np.inf

    def test_a_closed_pocket_is_not_the_way_out(self):
        mask = room((0, 0, 4, 4), (0.5, 1.5, 1.5, 2.5, 0))
        path = Planner(room(), keepout=mask).plan((2.4, 2), (5, 2))
        assert path.poses[:, 0].min() == 2.4

    def test_a_goal_in_a_zone_says_so(self):
        with pytest.raises(ap.GoalBlockedError, match="keepout zone"):
            Planner(room(), keepout=room((2, 0, 4, 4))).plan((1, 2), (3, 2))


@pytest.mark.parametrize("seed", seeds(range(24), quick=8))
def test_a_path_is_priced_as_on_a_new_planner_though_only_its_own_cells_are_redone(seed):
    rng = np.random.default_rng(seed)
    shape = (
        {"footprint": "[[0.4, 0.2], [-0.2, 0.2], [-0.2, -0.2], [0.4, -0.2]]"} if seed % 2 else {}
    )
    settings = Settings(path_spacing=rng.choice([0.05, 1.0]), **shape)
    empty = room(size=(7, 6))
    planner = Planner(empty, settings)
    paths = [planner.plan(*rng.uniform(1, 5, (2, 3))) for _ in range(3)]
    for step in range(12):
        occupancy = empty.occupancy.copy()
        occupancy[tuple(rng.integers(120, size=(2, 6 * (step % 3))))] = rng.choice([50, 100])
        marks = rng.uniform(0, 6, (step % 2, 2))
        rebuilt = Planner(GridMap(occupancy), settings)
        for each in (planner, rebuilt):
            each.update_map(GridMap(occupancy))
            each.update_obstacles(marks)
        path = paths[rng.integers(3)]
        assert planner.remaining_cost(path) == rebuilt.remaining_cost(path)
    assert np.array_equal(planner.cell_costs, rebuilt.cell_costs)
    assert np.array_equal(planner.regions(), rebuilt.regions())
