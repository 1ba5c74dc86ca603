"""Paths that suit a controller: wide bends near walls, and no corner at a via point."""

from itertools import pairwise

import numpy as np
import pytest

from astar_planner import Planner, Settings, load_map
from astar_planner.legs.disc import lines
from support import oracles
from support.oracles import least_clearance, steps, turns
from support.pursuit_model import pursued
from support.shared import shared
from support.worlds import connected_pairs, room

CORNER = room((0, 0.8, 2.2, 4), (3, 0, 6, 4))  # an L, 0.8 m wide


def track_clearance(planner, start, goal):
    track = pursued(planner.plan(start, goal).poses, *start[2:])
    return oracles.distances_to_walls(planner.grid, track).min()


def without_swinging(monkeypatch):
    monkeypatch.setattr(lines, "swing_wide", lambda *_: False)


def test_a_bend_in_a_corridor_is_taken_wide(monkeypatch):
    planner, trip = Planner(CORNER), ((0.6, 0.4, 0.0), (2.6, 2.5))
    swung = track_clearance(planner, *trip)
    without_swinging(monkeypatch)
    assert swung > track_clearance(planner, *trip) + 0.02


def test_a_straight_corridor_stays_straight():
    poses = Planner(room((0, 0.65, 6, 4))).plan((1, 0.325, 0), (5, 0.325)).poses
    assert poses[:, 1] == pytest.approx(0.325)


@pytest.mark.compiled
def test_pure_pursuit_stays_clear_of_the_sandboxs_pillars(monkeypatch):
    planner = Planner(load_map(shared("maps/nav2/tb3_sandbox.yaml")))
    pairs = connected_pairs(planner, np.random.default_rng(5), 60)
    trips = [tuple(map(planner.grid.centre_of, pair)) for pair in pairs]
    swung = np.array([track_clearance(planner, *trip) for trip in trips])
    without_swinging(monkeypatch)
    plain = np.array([track_clearance(planner, *trip) for trip in trips])
    assert (swung < 0.22).sum() <= (plain < 0.22).sum() / 2
    assert (swung - plain).mean() > 0.01
    assert (swung - plain).min() > -0.03


@pytest.mark.parametrize("seed", range(8))
def test_the_promises_hold_whichever_way_the_robot_faces(seed):
    grid = room((0.9, 0.9, 1.2, 1.2), (1.9, 0, 2.2, 0.8), origin=(0, 0, 0.3))
    planner, start, goal = Planner(grid), (18, 11), (22, 40)
    path = planner.plan((*grid.centre_of(start), 0.8 * seed), grid.centre_of(goal))
    assert least_clearance(grid, path.poses) >= 0.22 - 1e-9
    assert planner.remaining_cost(path) <= 1.02 * planner.search(start, goal).cost


@pytest.mark.parametrize("goal", [(5, 3), (3, 3.2), (4.5, 0.8)])
def test_a_path_flows_through_a_via_point(goal):
    path = Planner(room()).plan((0.8, 1.2), goal, via=[(3, 1.2), (3, 1.2)])
    assert path.poses[list(path.via_indices), :2] == pytest.approx(np.array([(3, 1.2)] * 2))
    assert turns(path.poses).max() < 20
    assert 0.04 < steps(path.poses).min() <= steps(path.poses).max() <= 0.05


@pytest.mark.parametrize(("settings", "goal"), [({}, (1, 2.3)), ({"smooth": False}, (3, 3))])
def test_a_reversal_or_a_grid_path_keeps_its_corner(settings, goal):
    path = Planner(room(), Settings(**settings)).plan((1, 2), goal, via=[(3, 2)])
    assert turns(path.poses).max() > 80


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(10))
def test_bends_at_via_points_keep_the_promises(seed):
    grid = room((2, 1, 2.5, 3), (3.5, 0, 4, 2))
    planner = Planner(grid)
    cells = [
        cell for pair in connected_pairs(planner, np.random.default_rng(seed), 4) for cell in pair
    ]
    start, *via, goal = map(grid.centre_of, cells)
    path = planner.plan(start, goal, via=via)
    assert path.poses[list(path.via_indices), :2] == pytest.approx(np.array(via))
    assert least_clearance(grid, path.poses) >= 0.22 - 1e-9
    assert steps(path.poses).max() <= 0.05
    on_grid = sum(planner.search(a, b).cost for a, b in pairwise(cells))
    assert planner.remaining_cost(path) <= 1.02 * on_grid
