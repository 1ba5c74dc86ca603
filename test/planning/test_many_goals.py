import threading
import tracemalloc
from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

import astar_planner as ap
from astar_planner import Planner, Settings
from support.oracles import costs_from
from support.worlds import PLAIN, free_cells, random_map, random_settings, room, serpentine

WALLED = room((3, 0, 3.2, 3), (4.5, 2.5, 6, 2.7), (4.5, 2.5, 4.7, 4), resolution=0.1)
SHUT_IN, IN_A_WALL, BY_A_WALL, OFF_THE_MAP = (5.4, 3.4), (3.1, 1.05), (2.9, 1.05), (-1, 1)


@pytest.mark.parametrize("seed", range(1, 41))
def test_fields_and_tables_equal_dijkstra(seed):
    rng = np.random.default_rng(seed)
    grid, connectivity = random_map(rng, 70 if seed > 3 else 25), 8 if seed % 4 else 4
    planner = Planner(grid, random_settings(rng, connectivity=connectivity))
    if cells := free_cells(planner, rng, 7):
        fields = [costs_from(planner.cell_costs, grid.resolution, c, connectivity) for c in cells]
        points = np.array([grid.centre_of(cell) for cell in cells])
        table = np.array([field[tuple(np.transpose(cells))] for field in fields])
        assert planner.cost_field(points[0]) == pytest.approx(fields[0], rel=1e-8)
        assert planner.costs(points[:2], points) == pytest.approx(table[:2], rel=1e-8)
        assert planner.costs(points, points[:2]) == pytest.approx(table[:, :2], rel=1e-8)


def test_points_are_fitted_as_plan_fits_them():
    planner, points = Planner(WALLED), [(1.05, 1.05), BY_A_WALL, SHUT_IN, IN_A_WALL, OFF_THE_MAP]
    table = planner.costs(points, points)
    fitted = planner.plan(points[0], BY_A_WALL).poses[-1, :2]
    assert table[0, 1] == pytest.approx(planner.costs(points[:1], [fitted])[0, 0])
    assert table[1, 0] == pytest.approx(table[0, 1], abs=0.3)
    assert np.isinf(table[:2, 2:]).all()
    assert np.isinf(table[3:]).all()
    assert table[2, 2] == 0


@pytest.mark.parametrize(
    ("start", "error"), [(IN_A_WALL, ap.StartBlockedError), (OFF_THE_MAP, ap.StartOutsideMapError)]
)
def test_a_single_start_that_is_unusable_is_an_error(start, error):
    with pytest.raises(error):
        Planner(WALLED).cost_field(start)
    with pytest.raises(error):
        Planner(WALLED).plan_to_nearest(start, [(1, 1)])


def test_a_start_in_a_narrow_door_reaches_the_side_that_plan_would_take():
    planner = Planner(room((3, 0, 3.1, 1.8), (3, 2.2, 3.1, 4), resolution=0.1))
    starts, goals = [(3.05, 2), (1, 1), (3.05, 2)], [(1, 2), (4, 2)]
    lengths = [planner.plan(starts[0], goal).length for goal in goals]
    table = planner.costs(starts, goals)
    assert table[0] == pytest.approx(table[2])
    assert table[0] == pytest.approx(lengths, abs=0.8)
    assert np.isfinite(table[1]).tolist() == [True, False]
    assert planner.plan_to_nearest(starts[0], goals).goal_index == 1
    assert planner.plan_to_nearest(starts[0], [(5.5, 2), (2, 2)]).goal_index == 1


def test_the_nearest_goal_is_the_cheapest_to_drive_to():
    goals = [OFF_THE_MAP, SHUT_IN, (3.6, 0.5), (0.5, 2.5, 1.0), (0.5, 3.5)]
    path = Planner(WALLED).plan_to_nearest((2.6, 0.5), goals)
    assert path.goal_index == 3
    assert path.poses[-1].tolist() == [0.5, 2.5, 1.0]
    with pytest.raises(ap.NoPathError, match=r"none of the 2 goals .* outside the map"):
        Planner(WALLED).plan_to_nearest((2.6, 0.5), goals[:2])


@pytest.mark.parametrize(("starts", "goals"), [(5, 9), (9, 2), (0, 3), (3, 0)])
def test_progress_counts_up_to_the_starts_on_the_calling_thread(starts, goals):
    reports = []
    table = Planner(WALLED).costs(
        [(1, 1)] * starts,
        [(2, 1)] * goals,
        progress=lambda done: reports.append((done, threading.current_thread())),
    )
    assert table.shape == (starts, goals)
    assert [done for done, _ in reports] == sorted(done for done, _ in reports)
    assert reports[-1:] == [(starts, threading.current_thread())] * bool(starts)


@pytest.mark.parametrize(
    ("starts", "goals", "words"),
    [
        ([(1, np.nan)], [(1, 1)], r"starts\[0\]"),
        ([(1, 1)], (1, 1), r"goals\[0\]"),
        (None, [(1, 1)], "sequence of points"),
        (repeat((1, 1)), [(1, 1)], "past the limit"),
        ([(1, 1)] * 10_001, [(1, 1)] * 10_000, "past the limit"),
    ],
)
def test_bad_points_are_refused(starts, goals, words):
    with pytest.raises(ValueError, match=words):
        Planner(WALLED).costs(starts, goals)


@pytest.mark.parametrize(
    "ask",
    [
        lambda planner, **options: planner.cost_field((0.5, 0.5), **options),
        lambda planner, **options: planner.costs([(0.5, 0.5)] * 9, [(0.5, 998.5)] * 9, **options),
        lambda planner, **options: planner.plan_to_nearest((0.5, 0.5), [(0.5, 998.5)], **options),
    ],
)
@pytest.mark.compiled
def test_they_can_be_cancelled_or_time_out_half_way(ask):
    planner, threads = Planner(serpentine(1000), PLAIN), threading.active_count()
    answers = iter([False] * 11)
    with pytest.raises(ap.PlanningCancelledError):
        ask(planner, cancelled=lambda: next(answers, True))
    planner.update_settings(replace(PLAIN, max_planning_time=0.002))
    with pytest.raises(ap.PlanningTimeoutError):
        ask(planner)
    assert threading.active_count() == threads


@pytest.mark.compiled
def test_long_dear_trips_do_not_overflow():
    grid = serpentine(600)
    grid = ap.GridMap(grid.occupancy.clip(50), 1.0)
    planner = Planner(grid, replace(PLAIN, cost_travel_multiplier=1000, max_planning_time=60))
    expected = planner.search((0, 0), (598, 0)).cost
    assert planner.costs([(0.5, 0.5)], [(0.5, 598.5)])[0, 0] == pytest.approx(expected)


@pytest.mark.compiled
def test_memory_does_not_grow_with_the_starts(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    planner, peaks = Planner(room(size=(15, 15)), Settings(max_planning_time=60)), []
    for count in (2, 8, 64):
        tracemalloc.start()
        planner.costs([(1, 1)] * count, [(14, 14)] * 64)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
