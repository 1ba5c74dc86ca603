"""Tables on maps that change: always exact, and kept while no cell is cheaper than it has been."""

from itertools import islice, permutations

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from astar_planner import GridMap, Planner, Settings
from astar_planner.costmap.changes import windows_where_different
from astar_planner.search import deadline
from benchmarks.workloads import crowded_costmaps
from support.oracles import assert_searches_are_cheapest
from support.worlds import free_cells, random_map, random_settings, room, scribble, two_doors

COSTMAP = Settings(map_is_costmap=True)


def costmap_with(walls, *people):
    rows, cols = np.indices(walls.shape) * walls.resolution
    is_lethal = walls.occupancy == 100
    for x, y in people:
        is_lethal |= np.hypot(cols - x, rows - y) <= 0.25
    metres = distance_transform_edt(~is_lethal) * walls.resolution
    cost = np.where(metres <= 0.7, 98 * np.exp(-3 * (metres - 0.22)), 0)
    values = np.select([is_lethal, metres <= 0.22], [100, 99], cost.astype(int))
    return GridMap(values, walls.resolution)


def part_of(grid, top, left, bottom, right, shift=(0, 0)):
    origin = *grid.to_world(left + shift[0], top + shift[1]), grid.origin[2]
    return GridMap(grid.occupancy[top:bottom, left:right], grid.resolution, origin)


def assert_exact(planner, rng):
    if cells := free_cells(planner, rng, 8):
        assert_searches_are_cheapest(planner, cells[0], cells[1:])


def round_block():
    rows, cols = np.indices((120, 160))
    return GridMap(100 * (np.hypot(rows - 60, cols - 60) < 30), 0.05)


@pytest.mark.parametrize(
    ("walls", "people"),
    [
        (room(size=(8, 6)), [(2, 2), (2.4, 2.2), (6, 0.1)]),
        (room((3, 0, 3.05, 4), size=(8, 6)), [(3.25, 2), (2.8, 3)]),
        (room((2, 1, 4, 4), size=(8, 6)), [(4.2, 2), (4.1, 4.1)]),
        (round_block(), [(4.2, 4.2), (4.6, 2.4)]),
    ],
    ids=["in the open", "at a thin wall", "at a block", "at a curved wall"],
)
@pytest.mark.compiled
def test_people_who_came_before_the_build_may_walk_off(walls, people):
    planner = Planner(costmap_with(walls), COSTMAP)
    planner.update_map(costmap_with(walls, (6.5, 4.5)))
    planner.update_map(costmap_with(walls, *people))
    planner.prepare()
    planner.update_map(costmap_with(walls))
    assert planner.has_tables
    assert_exact(planner, np.random.default_rng(0))


@pytest.mark.compiled
def test_a_crowd_that_was_there_from_the_first_costs_one_more_build():
    walls = room((0, 0, 12, 10), (0.1, 0.1, 11.9, 9.9, 0), (3, 0, 3.05, 7), size=(12, 10))
    rng = np.random.default_rng(0)
    frames = crowded_costmaps(walls, people=20, seed=0)
    planner = Planner(next(frames), COSTMAP)
    planner.prepare()
    for frame in islice(frames, 100):
        planner.update_map(frame)
    planner.prepare()
    for frame in islice(frames, 100):
        planner.update_map(frame)
        assert planner.has_tables
    assert_exact(planner, rng)


@pytest.mark.compiled
def test_a_cleared_costmap_does_not_blunt_the_next_tables():
    walls = costmap_with(two_doors(lower=False))
    planner = Planner(walls, COSTMAP)
    planner.prepare()
    sharp = planner.search((20, 20), (20, 100)).expanded
    planner.update_map(room(size=(6, 6)))
    planner.update_map(walls)
    planner.prepare()
    assert planner.search((20, 20), (20, 100)).expanded == sharp


@pytest.mark.compiled
def test_doors_that_have_been_seen_open_may_open_again():
    planner = Planner(two_doors(lower=False))
    planner.prepare()
    planner.update_map(two_doors(upper=False))
    assert not planner.has_tables
    planner.prepare()
    planner.update_map(two_doors())
    assert planner.has_tables


@pytest.mark.parametrize("origin", [(0, 0, 0), (1, 1, 0)])
@pytest.mark.compiled
def test_another_map_gets_tables_as_sharp_as_a_new_planner_would(origin):
    planner, other = Planner(two_doors()), room((0, 2, 5, 2.2), size=(6, 6), origin=origin)
    planner.prepare()
    planner.update_map(other)
    expanded = []
    for each in (planner, Planner(other)):
        each.prepare()
        expanded.append(each.search((20, 20), (100, 20)).expanded)
    assert expanded[0] == expanded[1]


@pytest.mark.parametrize("seed", range(1, 41))
def test_any_growth_or_change_stays_exact(seed):
    rng = np.random.default_rng(seed)
    whole, settings = random_map(rng, 60), random_settings(rng, connectivity=8 if seed % 5 else 4)
    planner = Planner(whole, settings)
    for _ in range(6):
        occupancy = whole.occupancy.copy()
        if rng.random() < 0.4:
            scribble(rng, occupancy)
        whole = GridMap(occupancy, whole.resolution, whole.origin)
        (top, left), (rows, cols) = rng.integers(np.floor_divide(whole.shape, 3), size=(2, 2))
        box = top, left, whole.shape[0] - rows, whole.shape[1] - cols
        planner.update_map(part_of(whole, *box, rng.uniform(-1, 1, 2) * rng.integers(2)))
        assert_exact(planner, rng)
        planner.prepare()


def test_a_map_that_grows_or_shrinks_is_searched_as_a_new_planner_would():
    whole = room((1, 0.5, 1.2, 2), size=(3, 3), resolution=0.1)
    planner = Planner(part_of(whole, 0, 0, 26, 26))
    for side in (27, 30, 25):
        planner.prepare()
        planner.update_map(part_of(whole, 0, 0, side, side))
        assert not planner.has_tables
        ours, new = (each.search((10, 5), (10, 18)) for each in (planner, Planner(planner.grid)))
        assert (ours.cost, ours.cells.tolist()) == (new.cost, new.cells.tolist())


@pytest.mark.compiled
def test_a_wall_that_appears_during_the_build_is_not_jumped():
    planner, asked = Planner(room()), iter(range(10**6))
    planner.prepare(lambda: next(asked) == 3 and planner.update_map(room((3, 1, 3.2, 3))))
    assert planner.has_tables
    assert_searches_are_cheapest(planner, (40, 20), [(40, 100), (45, 90)])


@pytest.mark.compiled
def test_a_build_in_small_slices_asks_more_often_and_gives_the_same_tables(monkeypatch):
    def prepared():
        planner, asked = Planner(two_doors(lower=False)), []
        planner.prepare(lambda: asked.append(None))
        found = planner.search((20, 20), (20, 100))
        return len(asked), (found.expanded, found.cells.tolist())

    seldom, expected = prepared()
    monkeypatch.setattr(deadline, "ITEMS_PER_SLICE", 1001)
    often, found = prepared()
    assert found == expected
    assert often > 10 * seldom


def test_settings_that_allow_no_tables_are_prepared_without_them():
    planner = Planner(room(size=(1, 1)), Settings(max_table_memory=0))
    planner.prepare()
    assert (planner.is_prepared, planner.has_tables) == (True, False)


@pytest.mark.parametrize("seed", range(1, 21))
def test_windows_cover_every_change(seed):
    rng = np.random.default_rng(seed)
    old = np.zeros(rng.integers(1, 900, 2), np.int8)
    new = (rng.random(old.shape) < rng.choice([0, 1e-5, 1e-4, 0.3])).astype(np.int8)
    for _ in range(rng.integers(20)):
        scribble(rng, new)
    for window in windows_where_different(old, new, rng.integers(20)):
        assert window.bottom <= old.shape[0]
        assert window.right <= old.shape[1]
        new[window.cells] = 0
    assert not new.any()


@pytest.mark.parametrize("allow_unknown", [False, True])
@pytest.mark.parametrize("map_is_costmap", [False, True])
def test_no_value_that_keeps_the_tables_makes_a_search_inexact(map_is_costmap, allow_unknown):
    settings = Settings(map_is_costmap=map_is_costmap, allow_unknown=allow_unknown)
    for before, after in permutations([-1, 0, 64, 65, 98, 99, 100], 2):
        grids = [room((1.5, 0, 2, 3, value), resolution=0.25) for value in (before, after)]
        planner = Planner(grids[0], settings)
        planner.prepare()
        for grid in (GridMap(grids[0].occupancy, 0.25), grids[1]):  # the second is read late
            planner.update_map(grid)
        assert_searches_are_cheapest(planner, (2, 2), [(2, 14), (5, 20)])


def test_a_mask_that_is_lifted_retires_them_and_a_first_mask_does_not():
    planner = Planner(room())
    planner.prepare()
    planner.update_keepout(room((3, 0, 3.2, 3)))
    assert planner.has_tables
    planner = Planner(room(), keepout=planner.keepout)
    planner.prepare()
    planner.update_keepout(None)
    assert not planner.has_tables
