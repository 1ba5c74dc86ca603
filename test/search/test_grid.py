import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import astar_planner as ap
from astar_planner import GridMap, Planner, load_map
from astar_planner.search import engine
from support.oracles import assert_searches_are_cheapest
from support.seeds import seeds
from support.shared import shared
from support.worlds import PLAIN, drawn, free_cells, random_map, random_settings, room, serpentine

TEXTBOOK = drawn("....... ...#... ...#... ...#... .......")
EXACT = [(8, name) for name in ("auto", "octile", "euclidean", "none")]
EXACT += [(4, name) for name in ("auto", "octile", "euclidean", "manhattan", "none")]
MOVINGAI = ["16room_000", "Berlin_0_1024", "Boston_0_256", "maze512-1-0", "maze512-32-0"]


@pytest.mark.parametrize("seed", seeds(range(12), quick=4))
@pytest.mark.parametrize(("connectivity", "heuristic"), EXACT)
def test_every_exact_combination_equals_dijkstra(seed, connectivity, heuristic):
    rng = np.random.default_rng([seed, connectivity, len(heuristic)])
    settings = random_settings(rng, connectivity=connectivity, heuristic=heuristic, robot_radius=0)
    planner = Planner(random_map(rng, 45), settings)
    start, *goals = free_cells(planner, rng, 8)
    assert_searches_are_cheapest(planner, start, goals)


@pytest.mark.parametrize("seed", range(80))
def test_jumps_and_tables_change_no_cost(seed):
    rng = np.random.default_rng(seed)
    planner = Planner(random_map(rng), random_settings(rng, connectivity=8 if seed % 8 else 4))
    if cells := free_cells(planner, rng, 20):
        assert_searches_are_cheapest(planner, cells[0], cells[1:])
        planner.prepare()
        assert planner.is_prepared
        assert_searches_are_cheapest(planner, cells[1], cells)


@pytest.mark.compiled
def test_jumps_longer_than_a_table_entry_stop_at_the_goal():
    planner = Planner(room((20, 0.5, 20.1, 1), size=(30, 1.5)), PLAIN)
    for _ in ("measured lazily", "measured in advance"):
        assert_searches_are_cheapest(planner, (15, 2), [(15, col) for col in range(0, 600, 7)[:57]])
        assert_searches_are_cheapest(planner, (3, 599), [(28, 0), (3, 0), (15, 390)])
        planner.prepare()


@pytest.mark.parametrize("name", [*MOVINGAI, "random512-10-0"])
@pytest.mark.compiled
@pytest.mark.slow
def test_lengths_equal_every_published_optimum(name):
    planner = Planner(load_map(shared(f"movingai/{name}.map")), PLAIN)
    scenarios = np.loadtxt(shared(f"movingai/{name}.map.scen"), skiprows=1, usecols=range(4, 9))
    for index, (x, y, goal_x, goal_y, optimum) in enumerate(scenarios):
        if index == len(scenarios) // 4:
            planner.prepare()
        found = planner.search((int(y), int(x)), (int(goal_y), int(goal_x)))
        assert found.cost == pytest.approx(optimum, rel=1e-5)  # some are given to six digits


@pytest.mark.parametrize(("connectivity", "cost"), [(8, 4 + 2 * 2**0.5), (4, 8)])
def test_the_textbook_example(connectivity, cost):
    planner = Planner(TEXTBOOK, replace(PLAIN, connectivity=connectivity))
    assert planner.search((2, 1), (2, 5)).cost == pytest.approx(cost)


def test_ties_prefer_the_node_nearer_the_goal():
    planner = Planner(GridMap(np.zeros((30, 60)), 1.0), replace(PLAIN, heuristic="octile"))
    found = planner.search((0, 0), (29, 59))
    assert found.expanded == len(found.cells)


def test_manhattan_with_eight_neighbours_still_finds_a_way():
    found = Planner(TEXTBOOK, replace(PLAIN, heuristic="manhattan")).search((2, 1), (2, 5))
    assert tuple(found.cells[-1]) == (2, 5)


def test_an_observer_sees_the_open_and_closed_sets():
    seen = []
    planner = Planner(TEXTBOOK, replace(PLAIN, heuristic="octile"))
    found = planner.search((2, 1), (2, 5), observer=seen.append)
    cells, parents, g, h, is_open = seen[0]
    assert (~is_open).sum() == found.expanded
    assert (g + h)[~is_open].max() <= found.cost + 1e-4 <= (g + h)[is_open].min() + 2e-4
    assert np.abs(cells - parents).max() == 1


def test_a_diagonal_gap_is_closed():
    with pytest.raises(ap.NoPathError):
        Planner(drawn(".# #."), PLAIN).search((0, 0), (1, 1))


def test_an_unreachable_goal_is_refused_without_a_search():
    planner = Planner(drawn("..#.."), PLAIN)
    with pytest.raises(ap.NoPathError, match="walls"):
        planner.search((0, 0), (0, 4))
    assert not planner._world.search._engine.nodes["g"].any()


@pytest.mark.parametrize(
    ("start", "goal", "error"),
    [
        ((-1, 0), (0, 0), ap.StartOutsideMapError),
        ((0, 0), (0, 7), ap.GoalOutsideMapError),
        ((0, 0), (10**30, 0), ap.GoalOutsideMapError),
        ((1, 3), (0, 0), ap.StartBlockedError),
        ((0, 0), (1, 3), ap.GoalBlockedError),
        ((0.5, 0), (0, 0), ValueError),
        ((0, 0), None, ValueError),
    ],
)
def test_bad_cells_are_refused(start, goal, error):
    with pytest.raises(error):
        Planner(TEXTBOOK, PLAIN).search(start, goal)


def test_a_one_cell_map_works():
    planner = Planner(drawn("."), PLAIN)
    planner.prepare()
    assert planner.search((0, 0), (0, 0)).cells.tolist() == [[0, 0]]
    assert planner.plan((0.2, 0.5), (0.8, 0.5)).length == pytest.approx(0.6)


@pytest.mark.compiled
def test_a_search_can_be_cancelled_or_time_out_half_way():
    planner = Planner(serpentine(600), replace(PLAIN, heuristic="none"))
    answers = iter([False, False, True])
    with pytest.raises(ap.PlanningCancelledError):
        planner.search((0, 0), (598, 0), cancelled=lambda: next(answers))
    planner.update_settings(replace(planner.settings, max_planning_time=0.01))
    with pytest.raises(ap.PlanningTimeoutError, match="max_planning_time"):
        planner.search((0, 0), (598, 0), cancelled=lambda: threading.Event().wait(0.006))
    assert planner.search((0, 0), (0, 9)).cost == 9


@pytest.mark.compiled
@pytest.mark.slow
def test_a_two_million_step_path_does_not_overflow():
    planner = Planner(serpentine(2000), replace(PLAIN, max_planning_time=60, path_spacing=1))
    steps = 1000 * 1999 + 999 * 2
    for _ in ("without tables", "with tables whose costs are capped"):
        found = planner.search((0, 0), (1998, 0))
        assert (found.cost, len(found.cells)) == (steps, steps + 1)
        planner.update_settings(replace(planner.settings, max_table_memory=30))
        planner.prepare()
    assert 0.99 * steps < planner.plan((0.5, 0.5), (0.5, 1998.5)).length <= steps


def test_search_ids_may_run_out(monkeypatch):
    monkeypatch.setattr(engine, "LAST_SEARCH_ID", 3)
    rng = np.random.default_rng(0)
    planner = Planner(TEXTBOOK, PLAIN)
    for start in free_cells(planner, rng, 6):
        assert_searches_are_cheapest(planner, start, free_cells(planner, rng, 3))


@pytest.mark.compiled
def test_threads_may_share_a_planner():
    planner = Planner(room((2, 0, 2.2, 3), (4, 1, 4.2, 4)))
    cells = free_cells(planner, np.random.default_rng(0), 60)
    expected = [planner.search(cells[0], cell).cost for cell in cells]
    with ThreadPoolExecutor(4) as pool:
        preparing = pool.submit(planner.prepare)
        costs = list(pool.map(lambda cell: planner.search(cells[0], cell).cost, cells))
        preparing.result()
    assert costs == pytest.approx(expected)


@pytest.mark.parametrize("settings", [PLAIN, ap.Settings()])
@pytest.mark.compiled
def test_earlier_searches_never_change_a_path(settings):
    grid = room((6, 3, 7, 9), (11, 7, 12, 8), size=(18, 12))
    used, rng = Planner(grid, settings), np.random.default_rng(1)
    for start, goal in zip(*(free_cells(used, rng, 10) for _ in range(2)), strict=True):
        fresh, again = Planner(grid, settings).search(start, goal), used.search(start, goal)
        assert np.array_equal(fresh.cells, again.cells)
        assert fresh.expanded == again.expanded
