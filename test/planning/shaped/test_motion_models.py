"""Steering that takes time, sideways motion, and the rules for arriving at a goal."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest
from scipy.special import fresnel

from astar_planner import GoalBlockedError, Planner, PlanningError, Settings, load_map
from astar_planner.kernels.poses.motions import clothoid_end
from support.bodies import AMR, CAR, FORKLIFT, assert_promises, cusps, is_steerable, steps_of
from support.shared import shared
from support.worlds import connected_pairs, room

OPEN_FLOOR = room(size=(24, 24), resolution=0.1, origin=(-12, -12, 0))
OMNI = replace(AMR, allow_sideways=True)
STEERED = {
    "car": CAR,
    "forklift": FORKLIFT,
    "slow steering": replace(CAR, steering_distance=2, allow_reversing=True),
    "quick steering": replace(CAR, steering_distance=0.04),
    "nimble": replace(AMR, minimum_turning_radius=0.15),
}
compiled = pytest.mark.compiled


def planned(planner, start, goal, via=None):
    path = planner.plan(start, goal, via)
    assert_promises(planner, path, start, goal)
    return path


@pytest.mark.parametrize("turn", [0.01, 0.4, 1.0])
def test_a_clothoid_ends_where_scipy_says(turn):
    scale = np.sqrt(2 * turn / pi)
    assert clothoid_end(turn) == pytest.approx(np.divide(fresnel(scale)[::-1], scale), abs=1e-12)


@compiled
@pytest.mark.parametrize("robot", STEERED)
def test_every_path_on_open_floor_is_steerable(robot):
    rng, settings = np.random.default_rng(1), STEERED[robot]
    planner = Planner(OPEN_FLOOR, settings)
    for trip in range(40):
        goal = (*rng.uniform(-1, 1, 2) * (0.3, 1.5, 5, 5)[trip % 4], rng.uniform(-pi, pi))
        via = [rng.uniform(-4, 4, 2)] if trip % 8 == 7 else []
        path = planned(planner, (0, 0, 0), goal[: 3 - (trip % 5 == 0)], via)
        assert is_steerable(settings, path.poses), goal


@compiled
@pytest.mark.parametrize("goal", [(0.5, 0.004, 0), (0.8, 0.02, 0.03), (0.1, 1e-5, 0), (2, 0.2, 0)])
def test_a_goal_nearly_straight_ahead_takes_no_loop(goal):
    path = planned(Planner(OPEN_FLOOR, CAR), (0, 0, 0), goal)
    assert is_steerable(CAR, path.poses)
    assert path.length < 1.05 * goal[0]


@compiled
def test_no_stroke_on_open_floor_is_too_short_to_drive():
    rng, planner = np.random.default_rng(2), Planner(OPEN_FLOOR, FORKLIFT)
    for goal in rng.normal(0, (0.5, 0.1, 0.1), (30, 3)):
        lengths = steps_of(planned(planner, (0, 0, 0), goal).poses)[0]
        strokes = np.split(lengths, 1 + np.flatnonzero(np.diff(np.sign(lengths))))
        assert len(strokes) == 1 or min(abs(stroke.sum()) for stroke in strokes) > 0.14


@compiled
@pytest.mark.parametrize("robot", ["car", "forklift"])
def test_most_paths_in_the_warehouse_are_steerable(robot):
    grid, rng = load_map(shared("maps/nav2/warehouse.yaml")), np.random.default_rng(3)
    planner, steerable = Planner(grid, STEERED[robot]), []
    roomy = Planner(grid, Settings(robot_radius=0.8))
    for cells in connected_pairs(roomy, rng, 30):
        start, goal = ((*grid.centre_of(cell), rng.uniform(-pi, pi)) for cell in cells)
        try:
            steerable.append(is_steerable(STEERED[robot], planner.plan(start, goal).poses))
        except PlanningError:
            continue
    assert len(steerable) > 15
    assert np.mean(steerable) >= 0.85


@compiled
def test_a_via_point_just_aside_of_the_start_takes_no_shuffle():
    path = planned(Planner(OPEN_FLOOR, FORKLIFT), (0, 0, 0), (5, 0, 0), [(0.08, 0.03)])
    assert cusps(path.poses) == 0
    assert path.length == pytest.approx(5)


def test_a_car_makes_a_steerable_turn():
    path = planned(Planner(room(resolution=0.1), CAR), (1, 1, 0), (3, 3, pi / 2))
    assert is_steerable(CAR, path.poses)


def test_a_holonomic_base_steps_sideways():
    path = planned(Planner(room(resolution=0.1), OMNI), (3, 1.5, 0), (3, 2, 0))
    assert path.poses[:, [0, 2]] == pytest.approx(np.tile((3, 0), (len(path.poses), 1)))


@compiled
def test_it_enters_a_bay_that_only_a_sidestep_fits():
    bay = room((0, 2.5, 2.4, 4), (3.6, 2.5, 6, 4))
    goal = 3, 3.5, 0
    assert planned(Planner(bay, OMNI), (1, 1, 0), goal).goal_offset == 0
    with pytest.raises(PlanningError):
        Planner(bay, AMR).plan((1, 1, 0), goal)


@compiled
def test_sideways_penalty_decides_between_sliding_and_turning():
    trip = (0, 0, 0), (0, 4, 0)
    cheap, dear = (
        planned(Planner(OPEN_FLOOR, replace(OMNI, sideways_penalty=penalty)), *trip).poses
        for penalty in (1, 10)
    )
    assert abs(cheap[:, 2]).max() < 0.01
    assert abs(dear[:, 2]).max() > 1


@compiled
def test_a_sidestep_is_priced_with_its_penalty():
    planner = Planner(OPEN_FLOOR, replace(OMNI, sideways_penalty=1.5))
    assert planner.remaining_cost(planner.plan((0, 0, 0), (0, 0.4, 0))) == pytest.approx(0.6)


def test_sideways_motion_is_refused_with_a_turning_radius():
    with pytest.raises(ValueError, match="allow_sideways"):
        replace(CAR, allow_sideways=True)


@pytest.mark.parametrize(
    "robot",
    [Settings(), *(pytest.param(each, marks=compiled) for each in (AMR, CAR, FORKLIFT, OMNI))],
)
@pytest.mark.parametrize("start", [(-4, 3, 0), (4, 0.1, 2), (-0.5, 0, 0)])
def test_the_last_stretch_runs_straight_along_the_goals_heading(robot, start):
    path = Planner(OPEN_FLOOR, replace(robot, approach_distance=1.5)).plan(start, (0, 0, 0))
    to_go = abs(steps_of(path.poses)[0])[::-1].cumsum()[::-1]
    assert abs(path.poses[:-1][to_go < 1.5, 1:]).max() < 1e-6
    assert tuple(path.poses[-1]) == (0, 0, 0)
    assert start[1] or path.length == pytest.approx(0.5)


@compiled
def test_a_run_in_is_driven_backwards_where_only_that_fits():
    settings = replace(FORKLIFT, approach_distance=1)
    path = planned(Planner(room(size=(10, 8)), settings), (7, 5, 0), (0.6, 4, 0))
    assert steps_of(path.poses)[0][-19:].max() < 0


@pytest.mark.parametrize("robot", [Settings(), pytest.param(AMR, marks=compiled)])
def test_a_goal_with_no_room_for_its_run_in_says_so(robot):
    with pytest.raises(GoalBlockedError, match="approach_distance 2"):
        Planner(room(), replace(robot, approach_distance=2)).plan((4, 2, 0), (1, 2, 0))


@pytest.mark.parametrize("robot", [Settings(), pytest.param(CAR, marks=compiled)])
@pytest.mark.parametrize("approach", [0, 1])
def test_the_opposite_heading_may_do(robot, approach):
    settings = replace(robot, bidirectional_goal=True, approach_distance=approach)
    path = Planner(room(), settings).plan((1, 2, 0), (5, 2, pi))
    assert path.length == pytest.approx(4)
    assert path.poses[-1] == pytest.approx((5, 2, 0))


@compiled
def test_the_yaws_of_via_points_may_be_ignored():
    planner = Planner(room(), replace(AMR, use_via_headings=False))
    assert abs(planned(planner, (1, 2, 0), (5, 2, 0), [(3, 2, 2)]).poses[:, 2]).max() < 1e-6


@compiled
def test_a_controller_that_does_not_stop_to_turn_is_spared_such_turns():
    def turns_in_mid_path(settings):
        poses = planned(Planner(OPEN_FLOOR, settings), (0, 0, 0), (0, 0.3, pi), [(3, 0)]).poses
        moves = np.flatnonzero(np.hypot(*np.diff(poses[:, :2], axis=0).T) > 1e-6)
        return (np.diff(moves) > 1).any()

    forwards = replace(AMR, allow_reversing=False)
    assert turns_in_mid_path(forwards)
    assert not turns_in_mid_path(replace(forwards, stops_to_turn=False))


@pytest.mark.parametrize("reserve", [0.1, 0.4])
def test_on_open_floor_a_turn_leaves_the_steering_reserve(reserve):
    settings = Settings(minimum_turning_radius=0.5, steering_reserve=reserve)
    poses = Planner(room(size=(10, 10)), settings).plan((3, 3, 0), (3, 7, pi)).poses
    turns = np.abs(np.diff(np.unwrap(poses[:, 2])))
    curvature = (turns / np.hypot(*np.diff(poses[:, :2], axis=0).T)).max()
    assert curvature == pytest.approx((1 - reserve) / 0.5, rel=0.02)
