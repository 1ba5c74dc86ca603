"""What a good driver does in tight places, and what the planner says when nobody could."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest

from astar_planner import GoalBlockedError, NoPathError, Planner
from support.bodies import AMR, CAR, FORKLIFT, assert_promises, cusps, slanted_door, steps_of
from support.worlds import room

pytestmark = pytest.mark.compiled

REVERSING_CAR = replace(CAR, allow_reversing=True)
DEAD_END = room((5, 0, 10, 2.3), (5, 3.7, 10, 6), size=(10, 6))


def drive(grid, settings, start, goal):
    planner = Planner(grid, replace(settings, goal_tolerance=0, max_planning_time=60))
    path = planner.plan(start, goal)
    assert_promises(planner, path, start, goal)
    return path


def corner(width):
    aisles = (0.5, 0.5, 5, 0.5 + width, 0), (5 - width, 0.5, 5, 5.5, 0)
    start, goal = (1.2, 0.5 + width / 2, 0), (5 - width / 2, 4.7, pi / 2)
    return room((0, 0, 6, 6), *aisles, size=(6, 6)), AMR, start, goal


@pytest.mark.parametrize(("angle", "resolution"), [(0, 0.05), (0.2, 0.05), (0.6, 0.1), (1, 0.02)])
@pytest.mark.parametrize("robot", [AMR, CAR, FORKLIFT], ids=["amr", "car", "forklift"])
def test_a_door_a_quarter_metre_wider_than_the_body(robot, angle, resolution):
    grid = slanted_door(angle, np.ptp(robot.polygon[:, 1]) + 0.25, resolution=resolution)
    start, goal = (place * np.exp(1j * angle) for place in (-3.5 - 2j, 3 - 1.5j))
    path = drive(grid, robot, (start.real, start.imag, angle), (goal.real, goal.imag, angle - 1))
    in_the_door = path.poses[np.hypot(*path.poses[:, :2].T).argmin()]
    assert abs(in_the_door[2] - angle) < 0.25
    assert path.length < 10.5
    assert cusps(path.poses) <= 2  # to straighten its wheels before a goal that is close


def test_a_door_only_three_coarse_cells_wide():
    grid = room((5, 0, 5.25, 4), (5, 4.75, 5.25, 8), size=(10, 8), resolution=0.25)
    assert drive(grid, AMR, (2, 1.5, 0), (8, 1.5, 0)).length < 10


def test_a_turn_between_narrow_aisles():
    assert drive(*corner(0.9)).length < 7.1


def test_an_aisle_is_driven_down_its_middle():
    path = drive(room(size=(12, 1.4)), AMR, (1, 0.45, 0), (11, 0.95, 0))
    halfway = path.poses[abs(path.poses[:, 0] - 6) < 3]
    assert abs(halfway[:, 1] - 0.7).max() < 0.06


def test_backing_out_of_a_dead_end():
    path = drive(DEAD_END, FORKLIFT, (8, 3, 0), (2, 1.2, pi))
    assert steps_of(path.poses)[0][:50].max() < 0
    assert cusps(path.poses) == 1


def test_parallel_parking():
    kerb = room((0, 0, 2, 0.45), (3.1, 0, 5, 0.45), size=(5, 1.6))
    assert 1 <= cusps(drive(kerb, REVERSING_CAR, (0.5, 0.9, 0), (2.35, 0.25, 0)).poses) <= 2


def test_a_three_point_turn():
    assert cusps(drive(room(size=(6, 1.5)), REVERSING_CAR, (3, 0.35, 0), (2, 1.1, pi)).poses) == 2


def test_a_turn_of_many_points():
    assert cusps(drive(room(size=(6, 0.9)), REVERSING_CAR, (3, 0.35, 0), (2, 0.5, pi)).poses) > 4


def test_reverse_penalty_decides_between_backing_up_and_turning_round():
    trip = (9, 3, 0), (3, 3, 0)
    cheap, dear = (
        steps_of(
            drive(room(size=(12, 6)), replace(REVERSING_CAR, reverse_penalty=each), *trip).poses
        )
        for each in (1, 20)
    )
    assert cheap[0].max() < 0 < dear[0].min()


@pytest.mark.parametrize("goal", [(7, 3.5), (7, 3.5, np.arctan(0.3))])
@pytest.mark.parametrize("robot", [AMR, CAR, FORKLIFT], ids=["amr", "car", "forklift"])
def test_a_goal_straight_ahead_is_driven_to_straight(robot, goal):
    path = drive(room(size=(10, 6)), robot, (2, 2, np.arctan(0.3)), goal)
    assert abs(steps_of(path.poses)[1]).sum() < 1e-6


@pytest.mark.parametrize("ahead", [0, 0.1])
def test_a_car_in_a_narrow_lane_reaches_a_goal_just_ahead(ahead):
    goal = 1 + ahead * np.cos(0.013), 0.3 + ahead * np.sin(0.013)
    assert drive(room(size=(3, 0.6)), CAR, (1, 0.3, 0.013), goal).length == pytest.approx(ahead)


def test_a_turn_on_the_spot_stays_on_the_spot():
    path = drive(room(origin=(0.3, -0.7, 0.4)), AMR, (2, 2, 3), (2, 2, -1))
    assert path.length == 0
    assert steps_of(path.poses)[1].sum() == pytest.approx(2 * pi - 4)


@pytest.mark.parametrize(
    ("trip", "words"),
    [
        (
            (DEAD_END, replace(FORKLIFT, allow_reversing=False), (8, 3, 0), (2, 1.2, pi)),
            "no room to turn at the start.*reachable only with allow_reversing",
        ),
        ((DEAD_END, CAR, (2, 3, 0), (9, 3, pi)), "no room to turn at the goal"),
        (corner(0.8), "too tight for the body to turn"),
        ((slanted_door(0, 0.5), AMR, (-3, 0, 0), (3, 0, 0)), "too narrow for the footprint"),
        ((slanted_door(0, 0.25), CAR, (-3, 0, 0), (3, 0, 0)), "too narrow for the footprint"),
        ((room((3, 0, 3.1, 4)), CAR, (1, 1, 0), (5, 1, 0)), "walls separate"),
    ],
)
def test_a_hopeless_trip_is_refused_with_the_cause(trip, words):
    with pytest.raises(NoPathError, match=words):
        drive(*trip)


def test_a_goal_that_fits_only_at_another_heading():
    with pytest.raises(GoalBlockedError, match="the body does not fit at this heading"):
        drive(DEAD_END, FORKLIFT, (2, 3, 0), (8, 3, pi / 2))


@pytest.mark.parametrize("y", [0.5, 1.0, 1.2])
def test_a_car_turns_round_where_only_full_lock_fits(y):
    corridor = room((0, 2.15, 8, 4), size=(8, 4))
    assert cusps(drive(corridor, CAR, (1, y, 0), (1, 1.3, pi)).poses) == 0


def test_a_path_does_not_depend_on_the_searches_before_it():
    grid, settings, start, goal = corner(1.1)
    planner = Planner(grid, settings)
    first, second = (planner.plan(start, goal) for _ in range(2))
    assert first.expanded == second.expanded
    assert np.array_equal(first.poses, second.poses)
