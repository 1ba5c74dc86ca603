"""Paths whose headings say how to drive them, made by hand so that each holds one difficulty."""

import math

import numpy as np
import pytest

from astar_planner.model.geometry import compose, wrap_angle
from astar_planner.sim.control import ControlSettings, OffPathError
from astar_planner.sim.follower import Follower
from support.driving import EXACT, corner_errors, corners_at, drive, robot_at, run

FORKLIFT = [(1.4, 0.45), (-0.4, 0.45), (-0.4, -0.45), (1.4, -0.45)]
PADDING = 0.05
SPOT = ControlSettings()
STEERED = ControlSettings(minimum_turning_radius=1.0)
HOLONOMIC = ControlSettings(allow_sideways=True)


def arcs(*moves, spacing=0.05, start=(3.0, -2.0, 3.0)):
    """Each move is (distance, turn). The distance is negative in reverse."""
    poses = [start]
    for distance, turn in moves:
        count = math.ceil(max(abs(distance) / spacing, abs(turn) / 0.2))
        half = turn / count / 2
        chord = distance / count * np.sinc(half / math.pi)
        for _ in range(count):
            step = chord * math.cos(half), chord * math.sin(half), 2 * half
            poses.append(compose(poses[-1], step))
    return np.array(poses)


def eased(direction, curvature):
    """The moves of a clothoid, an arc and a clothoid, which steers as sharply as is promised."""
    ramp = [(0.045 * direction, 0.045 * curvature * (step + 0.5) / 10) for step in range(10)]
    return [*ramp, (0.7 * direction, 0.7 * curvature), *ramp[::-1]]


def slides(*moves, start=(3.0, -2.0, 3.0)):
    """Each move is a straight (x, y, turn), in the frame of the pose that it begins at."""
    poses = [start]
    for move in moves:
        count = math.ceil(np.linalg.norm(move) / 0.05)
        poses += [compose(poses[-1], part) for part in np.linspace(0, move, count + 1)[1:]]
    return np.array(poses)


STEERED_PATHS = {
    "eased bends": arcs((1, 0), *eased(1, 0.9), *eased(1, -0.9)),
    "eased cusps": arcs(*eased(1, 0.9), *eased(-1, 0.9), *eased(1, 0.9)),
    "bend": arcs((2, 0), (1.57, 1.57), (2, 0)),
    "full circle": arcs((1, 0), (6.3, -6.3), (1, 0)),
    "slalom": arcs((1, 0), *[(0.7, 0.7), (0.7, -0.7)] * 3),
    "slalom in reverse": arcs((-1, 0), *[(-0.7, 0.7), (-0.7, -0.7)] * 3),
    "three-point turn": arcs((1.05, 1.05), (-1.05, 1.05), (1.05, 1.05), (1, 0)),
    "parallel parking": arcs((2, 0), (-0.9, 0.9), (-0.9, -0.9), (0.3, 0)),
    "out of a dead end": arcs((2, 0), (-3, 0), (1.57, 1.57)),
    "shuffle": arcs(*[(0.06, 0.06), (-0.06, 0.06)] * 4),
    "sparse": arcs((5, 0), (1, 1), (-5, 0), spacing=10),
    "dense": arcs((0.5, 0), (0.5, 0.5), (-0.5, 0.5), spacing=0.001),
    "repeated poses": np.repeat(arcs((1, 0), (-1, 0.5)), 3, axis=0),
}
SPOT_PATHS = {
    "corner": arcs((2, 0), (0, 1.57), (2, 0)),
    "turns at both ends": arcs((0, -2), (1, 0), (0, 3)),
    "the long way round": arcs((1, 0), (0, 4.5), (1, 0)),
    "turn and turn back": arcs((1, 0), (0, 1), (0, -1), (1, 0)),
    "only a turn": arcs((0, 2)),
    "tight curve": arcs((1, 0), (0.2, 1.57), (1, 0), spacing=0.02),
    "back out and turn": arcs((-1, 0), (0, 3.14), (1, 0.5)),
}
SIDEWAYS_PATHS = {
    "sidestep": slides((0, 1, 0)),
    "into a side bay": slides((2, 0, 0), (0, -1, 0)),
    "slight dog-leg": slides((1, 0, 0), (1, 0.6, 0), (1, 0, 0)),
    "spinning along a line": slides((3, 0, 3), (0, 0, -1), (-1, 1, -1)),
    "round a pillar, facing it": slides(*[(0, 0.04, -0.04)] * 80),
}
PATHS = STEERED_PATHS | SPOT_PATHS | SIDEWAYS_PATHS


def settings_for(name):
    return STEERED if name in STEERED_PATHS else SPOT if name in SPOT_PATHS else HOLONOMIC


def assert_tracks(path, track, within=PADDING):
    assert corner_errors(track, path, FORKLIFT).max() < within, "it left the path"
    assert corner_errors(path, track, FORKLIFT).max() < within, "it skipped a part"
    assert math.dist(track[-1, :2], path[-1, :2]) < 0.03
    assert abs(wrap_angle(track[-1, 2] - path[-1, 2])) < 0.03


@pytest.mark.parametrize(("seed", "delay"), [(0, 0), (1, 0.1), (2, 0.15)])
@pytest.mark.parametrize("name", PATHS)
def test_the_corners_of_a_long_body_stay_within_the_padding(name, seed, delay):
    path = PATHS[name]
    assert_tracks(path, drive(path, path[0], settings_for(name), seed, command_delay=delay))


@pytest.mark.parametrize("lag", [-3, 0, 6])
@pytest.mark.parametrize("name", ["eased cusps", "out of a dead end", "corner", "into a side bay"])
def test_the_rest_of_its_path_changes_nothing_on_whichever_side_of_a_cusp_it_begins(name, lag):
    path = PATHS[name]
    settings = settings_for(name)
    undisturbed = drive(path, path[0], settings)
    moved = np.hypot(*np.diff(undisturbed[:, :2], axis=0).T).cumsum()
    along = np.hypot(*np.diff(path[:, :2], axis=0).T).cumsum()
    each_second = iter(moved[18::20])

    def rest(_pose):
        first = np.clip(np.searchsorted(along, next(each_second)) - lag, 0, len(path) - 2)
        halfway = path[first : first + 2].mean(axis=0)
        halfway[2] = np.unwrap(path[first : first + 2, 2]).mean()
        return np.vstack([halfway, path[first + 1 :]])

    track = run(robot_at(path[0], settings), Follower(path, settings), settings, 100, rest)
    assert np.array_equal(track, undisturbed)


def test_a_rest_that_leaves_out_a_loop_is_obeyed():
    path = arcs((1, 0), (math.tau, math.tau), (1, 0))
    follower = Follower(path, STEERED)
    track = run(robot_at(path[19], STEERED), follower, STEERED, 30, lambda _: path[-21:])
    assert_tracks(np.vstack([path[19], path[-21:]]), track)


def test_a_new_path_is_taken_without_a_stop():
    path = arcs((6, 0))
    follower = Follower(path, STEERED)

    def straight_on(pose):
        return np.linspace(compose(path[0], (math.dist(pose[:2], path[0, :2]), 0, 0)), path[-1])

    track = run(robot_at(path[0], STEERED), follower, STEERED, 30, straight_on)
    assert track[60:200, 3].min() > 0.4


@pytest.mark.parametrize("angle", [-0.78, 0.78])
def test_it_waits_for_wheels_that_were_left_at_full_lock(angle):
    path = arcs((1, 1))
    robot = robot_at(path[0], STEERED, **EXACT)
    robot.steering_angle = angle
    assert_tracks(path, run(robot, Follower(path, STEERED), STEERED, 30), within=0.015)


@pytest.mark.parametrize("settings", [SPOT, STEERED])
def test_a_gentle_escape_from_two_millimetres_beside_a_wall_does_not_touch_it(settings):
    path = arcs((1, 0.008), (1, 0.05), (1, 0.2), start=(0, 0, 0))
    wall = -0.452
    assert corners_at(path, FORKLIFT).imag.min() > wall + 0.001
    assert corners_at(drive(path, path[0], settings, **EXACT), FORKLIFT).imag.min() > wall


def test_a_holonomic_base_does_not_slide_blindly_to_its_goal_after_a_jump():
    follower = Follower([(0, 0, 0)], HOLONOMIC)
    assert follower.command((0, 0.1, 0), HOLONOMIC).sideways < 0
    with pytest.raises(OffPathError, match="max_deviation"):
        follower.command((0, 3, 0), HOLONOMIC)


def test_an_absurdly_long_path_does_not_fill_the_memory():
    assert Follower([(0, 0, 0), (1e5, 0, 0)] * 500, SPOT).command((0, 0, 0), SPOT).linear > 0


def test_a_holonomic_base_slides_onto_a_goal_that_it_is_beside():
    track = drive([(0, 0, 0)], (0.1, 0.3, 0.2), HOLONOMIC)
    assert track[-1, :3] == pytest.approx((0, 0, 0), abs=0.03)


@pytest.mark.parametrize("name", ["slalom", "three-point turn"])
@pytest.mark.parametrize(
    "changes",
    [
        {"max_speed": 1.5, "steering_distance": 1.5, "lookahead_time": 1.5},
        {"steering_distance": 0},
        {"steering_distance": 2},
        {"max_speed": 0.1, "steering_distance": 0.1},
        {"max_turn_rate": 0.2},
    ],
)
def test_tracks_within_other_limits(name, changes):
    path, settings = STEERED_PATHS[name], ControlSettings(minimum_turning_radius=1, **changes)
    track = drive(path, path[0], settings)
    assert_tracks(path, track)
    assert np.abs(track[:, 3]).max() <= settings.max_speed + 1e-12
    assert np.abs(track[:, 4]).max() <= settings.max_turn_rate + 1e-12


def test_needs_no_setting_to_drive_a_cars_path():
    path = STEERED_PATHS["three-point turn"]
    assert_tracks(path, drive(path, path[0]))


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("offset", [(0, 0.2, 0), (0.2, -0.1, -0.5), (0, 0, 0.5)])
def test_a_car_steers_back_to_the_path_and_never_turns_on_the_spot(direction, offset):
    path = arcs((8 * direction, 0))
    track, follower = (
        drive(path, compose(path[0], offset), STEERED, **EXACT),
        Follower(path, STEERED),
    )
    assert track[-1, :3] == pytest.approx(path[-1], abs=0.02)
    commands = np.array([follower.command(tuple(pose[:3]), STEERED) for pose in track])
    assert (np.abs(commands[:, 1]) <= np.abs(commands[:, 0])).all()


@pytest.mark.parametrize("index", [10, 30, 50])
def test_joins_a_manoeuvre_halfway(index):
    path = STEERED_PATHS["three-point turn"]
    assert_tracks(path[index:], drive(path, path[index], STEERED))


def test_waits_far_from_the_path_and_resumes_on_it():
    path = STEERED_PATHS["three-point turn"]
    follower = Follower(path, STEERED)
    assert follower.command(path[0], STEERED).linear > 0
    with pytest.raises(OffPathError, match="max_deviation"):
        follower.command((9, 9, 0), STEERED)
    assert follower.command(path[30], STEERED).linear < 0


@pytest.mark.parametrize(
    "path", [SPOT_PATHS["corner"], SPOT_PATHS["tight curve"], [(0, 0, 0), (0, 1, 0)]]
)
def test_a_car_refuses_a_path_that_it_cannot_drive(path):
    with pytest.raises(ValueError, match="minimum_turning_radius 1"):
        Follower(path, STEERED)


def test_a_jump_near_the_end_does_not_leave_a_car_askew():
    path = arcs((0.6, 0))
    track = drive(path, compose(path[0], (0, 0.2, 0)), STEERED)
    assert abs(wrap_angle(track[-1, 2] - path[-1, 2])) < 0.08
