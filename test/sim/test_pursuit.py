import math
from itertools import pairwise

import numpy as np
import pytest

from astar_planner.model.geometry import compose, wrap_angle
from astar_planner.sim.base import STOP
from astar_planner.sim.control import ControlSettings, OffPathError
from astar_planner.sim.follower import Follower
from support.driving import distances_to_polyline, drive

SETTINGS = ControlSettings()


def through(*corners, yaw=0.0, spacing=0.05):
    """Evenly spaced poses, with one on every corner."""
    points = [corners[0]]
    for start, end in pairwise(corners):
        points += list(np.linspace(start, end, math.ceil(math.dist(start, end) / spacing) + 1)[1:])
    return np.c_[points, np.full(len(points), yaw)]


def arc(radius, angle):
    angles = np.linspace(0, angle, math.ceil(radius * angle / 0.03) + 1)
    return list(np.c_[radius * np.sin(angles), radius * (1 - np.cos(angles))])


def figure_of_eight():
    angles = np.linspace(0, math.tau, 200)
    return np.c_[np.sin(angles), np.sin(2 * angles) / 2, np.zeros(200)]


SHAPES = {
    "straight": through((0, 0), (3, 0), yaw=2.0),
    "right angle": through((0, 0), (2, 0), (2, 2)),
    "slight corner": through((0, 0), (2, 0), (4, 0.7)),
    "hairpin": through((0, 0), (2, 0), (0, 0.2)),
    "there and back": through((0, 0), (2, 0), (0, 0), yaw=1.0),
    "out of a margin": through((0, 0), (0, 0.08), (2, -0.3)),
    "hook at the end": through((0, 0), (2, 0), (1.95, 0.06)),
    "crossing itself": through((0, 0), (2, 0), (2, 1), (1, 1), (1, -1)),
    "through its own goal": through((0, 0), (2, 0), (2, 1), (1, 0)),
    "twice round": through((0, 0), *[(1, 0), (1, 1), (0, 1), (0, 0)] * 2),
    "figure of eight": figure_of_eight(),
    "tight curve": through((-1, 0), *arc(0.1, math.pi), (-1, 0.2)),
    "wide curve": through((-1, 0), *arc(1.0, math.pi), (-1, 2)),
    "grid steps": through(*[(0.05 * ((i + 1) // 2), 0.05 * (i // 2)) for i in range(30)]),
    "sparse": through((0, 0), (5, 0), (5, 5), spacing=10),
    "repeated poses": np.repeat(through((0, 0), (1, 0), (1, 1)), 3, axis=0),
}


def assert_follows(path, track):
    assert distances_to_polyline(track, path).max() < 0.05, "it left the path"
    assert distances_to_polyline(path, track).max() < 0.05, "it skipped a part"
    assert math.dist(track[-1, :2], path[-1, :2]) < 0.03
    assert abs(wrap_angle(track[-1, 2] - path[-1, 2])) < 0.05


@pytest.mark.parametrize("yaw", [0.0, 0.3, -1.5, math.pi])
@pytest.mark.parametrize("shape", SHAPES)
def test_tracks_the_whole_path_and_ends_in_its_last_pose(shape, yaw):
    path = SHAPES[shape]
    assert_follows(path, drive(path, (*path[0, :2], yaw)))


@pytest.mark.parametrize("seed", range(20))
def test_tracks_random_zigzags(seed):
    random = np.random.default_rng(seed)
    steps = random.normal(size=(8, 2)) * random.choice([0.03, 0.2, 1.0], size=(8, 1))
    path = through(*np.cumsum(steps, axis=0), yaw=random.uniform(-3, 3))
    assert_follows(path, drive(path, (*path[0, :2], random.uniform(-3, 3))))


@pytest.mark.parametrize("shape", ["right angle", "there and back", "tight curve", "wide curve"])
@pytest.mark.parametrize(
    ("changes", "delay"),
    [
        ({}, 0.15),
        ({"max_speed": 0.1}, 0.1),
        ({"max_speed": 1.0}, 0.1),
        ({"max_turn_rate": 0.3}, 0.1),
    ],
)
def test_tracks_with_other_limits_and_late_commands(shape, changes, delay):
    path, settings = SHAPES[shape], ControlSettings(**changes)
    track = drive(path, (*path[0, :2], 0.0), settings, command_delay=delay)
    assert_follows(path, track)
    assert 0 <= track[:, 3].min() <= track[:, 3].max() <= settings.max_speed
    assert np.abs(track[:, 4]).max() <= settings.max_turn_rate + 1e-12


def test_drives_both_laps():
    track = drive(SHAPES["twice round"], (0, 0, 0))
    assert np.hypot(*np.diff(track[:, :2], axis=0).T).sum() == pytest.approx(8, abs=0.3)


def test_turns_on_the_spot_when_facing_away():
    command = Follower(SHAPES["straight"], SETTINGS).command((0, 0, 2.5), SETTINGS)
    assert command == (0, -SETTINGS.max_turn_rate, 0)


def test_slows_in_curves_and_near_the_goal():
    track = drive(through((-3, 0), *arc(0.3, math.pi), (-3, 0.6)), (-3, 0, 0))
    x, y, speed = track[:, 0], track[:, 1], track[:, 3]
    assert speed[(x > -2) & (x < -1)].min() > 0.45
    assert 0.05 < speed[x > 0.2].min() <= speed[x > 0.2].max() < 0.3
    assert speed[(x < -2.9) & (y > 0.5)].max() < 0.2


@pytest.mark.parametrize("start", [(1, 2, 0), (1.2, 2.1, 0)])
def test_a_single_pose_is_a_path(start):
    track = drive([(1, 2, -2)], start)
    assert track[-1, :3] == pytest.approx((1, 2, -2), abs=0.03)


def test_joins_a_path_halfway():
    track = drive(SHAPES["right angle"], (2.1, 1, 1.5))
    assert track[:, 1].min() > 0.95
    assert track[-1, :2] == pytest.approx((2, 2), abs=0.03)


def test_waits_far_from_the_path_and_resumes_anywhere_on_it():
    follower = Follower(SHAPES["right angle"], SETTINGS)
    assert follower.command((2, 1, math.pi / 2), SETTINGS).linear > 0.2
    with pytest.raises(OffPathError, match=r"1\.00 m .* max_deviation"):
        follower.command((1, 1, 0), SETTINGS)
    assert follower.command((0.5, 0, 0), SETTINGS).linear > 0.2


def test_stays_put_once_arrived():
    follower = Follower([(0, 0, 0)], SETTINGS)
    assert follower.command((0, 0, 0), SETTINGS) == STOP
    assert follower.command((0.3, 0, 1), SETTINGS) == STOP


@pytest.mark.parametrize(
    "poses", [[], np.empty((0, 3)), [(0, 0)], [(0, math.nan, 0)], [(0, 0, 0), (1e300, 0, 0)]]
)
def test_refuses_unusable_paths(poses):
    with pytest.raises(ValueError, match="path"):
        Follower(poses, SETTINGS)


def test_a_round_robot_homes_in_on_the_end_of_a_smooth_path():
    path = through((-1, 0), *arc(1.0, 0.5))
    path[:-1, 2] = np.arctan2(*np.diff(path[:, 1::-1], axis=0).T)
    path[-1, 2] = path[-2, 2]
    follower = Follower(path, SETTINGS)
    for pose in path[:-1]:
        follower.command(pose, SETTINGS)
    beside_the_goal = compose(path[-1], (0, 0.1, 0))
    assert follower.command(beside_the_goal, SETTINGS) == (0, -SETTINGS.max_turn_rate, 0)
