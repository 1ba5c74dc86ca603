"""Everything that a round robot has, for a shaped one. Small enough to run without the JIT."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace
from math import inf, pi

import numpy as np
import pytest
import shapely

from astar_planner import (
    GoalBlockedError,
    GoalOutsideMapError,
    NoPathError,
    Planner,
    PlanningCancelledError,
    RouteGraph,
    Settings,
    StartBlockedError,
)
from support.bodies import (
    AMR,
    CAR,
    FORKLIFT,
    assert_promises,
    bodies,
    least_distance,
    squares,
    steps_of,
)
from support.worlds import room

BACKING_AMR = replace(AMR, allow_reversing=True)
SCREEN = 3, 0, 3.2, 2


def floor(*boxes, size=(6, 4)):
    return room(*boxes, size=size, resolution=0.1)


def planned(planner, start, goal, via=None):
    path = planner.plan(start, goal, via)
    assert_promises(planner, path, start, goal)
    return path


def test_the_start_needs_a_yaw():
    with pytest.raises(ValueError, match="the start needs a yaw"):
        Planner(floor(), Settings(minimum_turning_radius=1)).plan((1, 1), (2, 2))


def test_a_via_point_off_the_map_names_its_leg():
    with pytest.raises(GoalOutsideMapError, match="leg 2 of 3"):
        Planner(floor(), AMR).plan((1, 1, 0), (2, 2), [(3, 3), (9, 9)])


def test_a_round_car_keeps_its_radius_and_curvature():
    settings = Settings(minimum_turning_radius=0.6, allow_reversing=True)
    assert planned(Planner(floor(SCREEN), settings), (2, 1, 1.5), (4, 1, -1.5)).expanded > 0


def test_the_grid_search_is_for_the_largest_disc_about_the_base():
    shaped, disc = (Planner(floor(SCREEN), each) for each in (CAR, Settings(robot_radius=0.15)))
    assert (shaped.cell_costs == disc.cell_costs).all()


def test_a_via_point_is_passed_at_a_heading_that_suits_both_legs():
    path = planned(Planner(floor(), CAR), (1, 1, 0), (4, 3), [(3, 1)])
    x, y, yaw = path.poses[path.via_indices[0]]
    assert (x, y) == (3, 1)
    assert 0.1 < yaw < 1
    assert path.length < 4.5


@pytest.mark.compiled
def test_a_via_point_keeps_its_yaw():
    path = planned(Planner(floor(), CAR), (1, 1, 0), (1, 3, pi), [(4, 2, 1.0)])
    assert path.poses[path.via_indices[0]].tolist() == [4, 2, 1]


@pytest.mark.compiled
def test_a_car_does_not_drive_head_on_at_a_via_point_by_a_wall():
    assert planned(Planner(floor(), CAR), (1, 1.5, 0), (1, 3), [(5.3, 1.8)]).length < 11


@pytest.mark.compiled
@pytest.mark.parametrize("settings", [AMR, CAR, replace(CAR, allow_reversing=True)])
def test_nearly_repeated_via_points_cost_no_loop(settings):
    via = [(1, 2.02), (3, 2), (2.98, 2), (5, 2.02)]
    path = planned(Planner(floor(), settings), (1, 2, 0), (5, 2, 0), via)
    assert abs(steps_of(path.poses)[1]).sum() < 0.01
    assert path.poses[path.via_indices, 0].tolist() == [1, 3, 3, 5]
    assert path.via_offsets == pytest.approx((0.02, 0, 0.02, 0.02))


@pytest.mark.compiled
def test_without_a_tolerance_only_an_exact_repeat_is_skipped():
    planner, via = Planner(floor(), replace(AMR, goal_tolerance=0)), [(3, 2), (3, 2), (3, 2.02)]
    path = planned(planner, (1, 2, 0), (5, 2, 0), via)
    assert path.poses[path.via_indices, :2].tolist() == [list(each) for each in via]


@pytest.mark.compiled
def test_a_via_point_at_the_goal_takes_its_heading():
    planner, trip = Planner(floor(), CAR), ((1, 1, 0), (4, 2, 1.5))
    assert planned(planner, *trip, [(4, 2)]).length == planned(planner, *trip).length


@pytest.mark.compiled
def test_a_change_of_gear_at_a_via_point_is_paid_for():
    settings = replace(CAR, allow_reversing=True, steering_distance=0)
    planner, via = Planner(floor(), settings), [(3.5, 1.5), (1.2, 1.0)]
    forwards = Planner(floor(), replace(settings, allow_reversing=False))
    paths = [planned(each, (1, 2, 0), (4.3, 2.8), via) for each in (planner, forwards)]
    assert planner.remaining_cost(paths[0]) <= 1.02 * planner.remaining_cost(paths[1])


@pytest.mark.compiled
@pytest.mark.parametrize("goal", [(3, 2 + 1e-8, 0), (3, 2, 1e-7), (3 - 1e-7, 2)])
def test_a_car_at_its_goal_but_for_rounding_stays_there(goal):
    assert Planner(floor(), CAR).plan((3, 2, 0), goal).poses.tolist() == [[3, 2, 0]]


@pytest.mark.compiled
def test_a_dead_end_at_a_via_point_is_not_blamed_on_the_start():
    planner = Planner(floor((3, 0, 6, 1.7), (3, 2.3, 6, 4)), CAR)
    with pytest.raises(NoPathError, match="no room to turn at the via point"):
        planner.plan((1, 2, 0), (1, 3), [(5, 2, 0)])


def test_the_approach_heading_may_replace_the_goals():
    planner = Planner(floor(), replace(AMR, use_final_approach_orientation=True))
    assert planner.plan((1, 2, 0), (3, 2, 2)).poses[-1] == pytest.approx((3, 2, 0))


def test_a_goal_that_does_not_fit_moves_little_and_keeps_its_heading():
    planner = Planner(floor(SCREEN), AMR)
    assert 0.15 <= planned(planner, (1, 1, 0), (2.6, 1, 0)).goal_offset < 0.18
    with pytest.raises(GoalBlockedError, match="in an occupied cell"):
        planner.plan((1, 1, 0), (3.1, 1, 0))
    with pytest.raises(GoalBlockedError, match="too close to an obstacle for the footprint"):
        planner.plan((1, 1, 0), (2.8, 1), goal_tolerance=0)


@pytest.mark.compiled
def test_a_goal_behind_a_wall_moves_to_this_side():
    planner = Planner(floor((3, 0, 3.2, 4)), replace(AMR, goal_tolerance=2))
    assert 1.35 <= planned(planner, (1, 1, 0), (4, 2, pi / 2)).goal_offset < 1.6


@pytest.mark.parametrize("yaw", [0, pytest.param(pi, marks=pytest.mark.compiled)])
def test_a_tight_start_is_left_without_getting_closer(yaw):
    planner = Planner(floor(SCREEN), BACKING_AMR)
    path = planned(planner, (2.48, 1, yaw), (1, 1, yaw))
    assert 0 < abs(steps_of(path.poses)[0][: path.clear_from]).sum() < 0.2
    assert planner.clearance(path) == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("settings", "x", "words"),
    [
        (AMR, 2.48, "allow_reversing"),
        (replace(BACKING_AMR, start_tolerance=0), 2.48, "start_tolerance 0"),
        (BACKING_AMR, 2.7, "localisation"),
    ],
)
def test_a_start_with_no_escape(settings, x, words):
    with pytest.raises(StartBlockedError, match=words):
        Planner(floor(SCREEN), settings).plan((x, 1, 0), (1, 1, 0))


@pytest.mark.compiled
@pytest.mark.parametrize(("settings", "y"), [(AMR, 0.42), (AMR, 0.455), (FORKLIFT, 0.59)])
def test_a_body_parked_along_a_wall_steers_off_it(settings, y):
    planner = Planner(floor((0, 0, 8, 0.1), size=(8, 5)), settings)
    assert planned(planner, (1, y, 0), (5, 3)).clear_from


@pytest.mark.parametrize("mark", [(2.15, 2.35), (1.45, 2.05)])
def test_a_scan_mark_that_the_body_touches_is_left(mark):
    planner = Planner(floor(), AMR)
    planner.update_obstacles([mark])
    path = planned(planner, (1.99, 2.01, 0), (4.5, 2))
    marked = np.zeros(planner.grid.shape, bool)
    marked[planner.grid.cell_at(*mark)] = True
    obstacle = squares(planner.grid, marked)
    overlaps = shapely.area(shapely.intersection(bodies(AMR, path.poses), obstacle.geometries[0]))
    assert overlaps[0] > 0
    assert (np.diff(overlaps) < 1e-9).all()
    assert least_distance(obstacle, AMR, path.poses[path.clear_from :]) > 0.0499


@pytest.mark.compiled
@pytest.mark.parametrize("mark", [(2.55, 2.05), (2.05, 2.05)])
def test_a_scan_mark_is_neither_pushed_nor_driven_over(mark):
    planner = Planner(floor(), AMR)
    planner.update_obstacles([mark])
    with pytest.raises(StartBlockedError, match="the scan saw"):
        planner.plan((2.01, 2.01, 0), (4.5, 2))


@pytest.mark.compiled
def test_unknown_cells_under_the_body_are_left():
    assert planned(Planner(floor((0.8, 1.8, 1.2, 2.2, -1)), AMR), (1, 2, 0), (5, 2)).clear_from


@pytest.mark.compiled
def test_the_body_keeps_out_of_a_zone_and_leaves_one_that_it_starts_in():
    mask = floor((3, 0, 7, 4), size=(10, 7))
    planner, zone = (
        Planner(floor(size=(10, 7)), CAR, keepout=mask),
        squares(mask, mask.occupancy > 0),
    )
    around, out = (planned(planner, (x, 2, 0), (9, 2)) for x in (1, 5))
    assert least_distance(zone, CAR, around.poses) >= 0.05 - 1e-6
    assert least_distance(zone, CAR, out.poses[out.clear_from :]) >= 0.05 - 1e-6
    assert out.length < 4.5


@pytest.mark.compiled
def test_a_scan_mark_that_only_a_corner_would_hit_voids_the_path():
    planner, trip = Planner(floor(), AMR), ((1, 2, 0), (5, 2, 0))
    straight = planner.plan(*trip)
    planner.update_obstacles([(5.45, 2.35), (3, 2)])
    assert planner.remaining_cost(straight, len(straight.poses) - 2) == inf
    planner.update_obstacles([(3, 2)])
    assert planner.clearance(planner.plan(*trip)) >= 0.05
    planner.update_obstacles([(3, y / 10) for y in range(40)])
    with pytest.raises(NoPathError, match="scan"):
        planner.plan(*trip)
    planner.update_obstacles([])
    assert planner.plan(*trip).length == pytest.approx(4)


def test_what_remains_of_a_path_is_priced_with_its_reversing():
    planner = Planner(floor(), BACKING_AMR)
    back = planner.plan((3, 2, 0), (2.5, 2, 0))
    assert planner.remaining_cost(back) == pytest.approx(1.0)
    assert planner.remaining_cost(back, len(back.poses) - 1) == 0


@pytest.mark.compiled
def test_new_settings_take_effect():
    planner = Planner(floor(), AMR)
    for settings in (CAR, replace(CAR, path_spacing=0.02), BACKING_AMR, AMR):
        planner.update_settings(settings)
        planned(planner, (2, 2, 0), (3, 2, 1))


@pytest.mark.parametrize(
    "crates", [[], pytest.param([(3.4, 0.7, 3.5, 0.8)], marks=pytest.mark.compiled)]
)
def test_lanes_are_followed(crates):
    lanes = RouteGraph([(0, 1), (1, 2)], {0: (1, 0.99), 1: (8, 0.99), 2: (8, 6)})
    planner = Planner(floor(*crates, size=(9, 7)), CAR, route_graph=lanes)
    path = planned(planner, (1, 1.2, 0), (8, 6))
    x, y, _ = path.poses.T
    assert abs(y[(x > 6.2) & (x < 6.4)] - 0.99).max() < 1e-6
    assert abs(x[(y > 2.6) & (y < 3.6)] - 8).max() < 1e-6
    assert planner.remaining_cost(path) < 2 * path.length


def test_a_shut_in_car_is_told_about_reversing():
    with pytest.raises(NoPathError, match="reachable only with allow_reversing"):
        Planner(floor(size=(2, 0.6)), CAR).plan((1.4, 0.3, 0), (0.4, 0.3, 0))


@pytest.mark.compiled
def test_a_gap_just_too_narrow_does_not_hold_up_the_search():
    grid = floor((5, 0, 5.2, 1.5), (5, 2.2, 5.2, 14), size=(11, 16))
    planner = Planner(grid, replace(AMR, footprint_padding=0.07))
    assert planned(planner, (2, 2, 0), (9, 2, 0)).expanded < 2000


def test_a_wall_is_named():
    with pytest.raises(NoPathError, match="walls separate"):
        Planner(floor((1, 0, 1.1, 1), size=(2.2, 1)), CAR).plan((0.3, 0.5, 0), (1.5, 0.5, 0))


def test_a_search_can_be_watched_and_cancelled():
    planner, seen = Planner(floor(), AMR), []
    planner.plan((1, 2, 0), (2, 2), observer=seen.append)
    assert [20, 10] in seen[0].cells.tolist()
    with pytest.raises(PlanningCancelledError):
        planner.plan((1, 2, 0), (5, 2), cancelled=lambda: True)


@pytest.mark.compiled
def test_memory_follows_the_search():
    Planner(floor(), CAR).plan((1, 1, 0), (5, 3, 0))
    planner = Planner(room(size=(100, 100)), CAR)
    tracemalloc.start()
    planner.plan((1, 1, 0), (95, 90, 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.prod(planner.grid.shape)


@pytest.mark.compiled
def test_a_round_robot_loads_no_kernel_for_poses():
    script = """
from astar_planner.kernels import astar
from astar_planner.kernels.poses import motion_checks
from astar_planner.kernels.poses import link_smoothing
from astar_planner.kernels.collision import sweep
from astar_planner.planning.warm_up import warm_up
warm_up()
assert not (motion_checks.price_straights.signatures or link_smoothing.price.signatures)
assert not sweep.path_clearance.signatures and "MotionChecker" not in str(astar.advance.signatures)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.compiled
def test_via_points_without_yaws_take_one_search_for_each_leg():
    searches = []
    planner = Planner(floor(), AMR)
    planner.plan((1, 1, 0), (5, 3, 0), [(2.5, 1.5), (3.5, 2.5)], observer=searches.append)
    assert len(searches) == 3
