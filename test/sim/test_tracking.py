"""Paths whose headings say how to drive them, made by hand so that each holds one difficulty."""

import math

import numpy as np
import pytest

from astar_planner.model.geometry import compose, wrap_angle
from astar_planner.sim.control import ControlSettings, OffPathError
from astar_planner.sim.follower import Follower
from support.driving import corner_errors, drive

FORKLIFT = [(1.4, 0.45), (-0.4, 0.45), (-0.4, -0.45), (1.4, -0.45)]
PADDING = 0.05
SPOT, STEERED = ControlSettings(), ControlSettings(minimum_turning_radius=1.0)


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


STEERED_PATHS = {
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


def assert_tracks(path, track, within=PADDING):
    assert corner_errors(track, path, FORKLIFT).max() < within, "it left the path"
    assert corner_errors(path, track, FORKLIFT).max() < within, "it skipped a part"
    assert math.dist(track[-1, :2], path[-1, :2]) < 0.03
    assert abs(wrap_angle(track[-1, 2] - path[-1, 2])) < 0.03


@pytest.mark.parametrize("delay", [0, 1, 3])
@pytest.mark.parametrize("name", [*STEERED_PATHS, *SPOT_PATHS])
def test_the_corners_of_a_long_body_stay_within_the_padding(name, delay):
    path, settings = (STEERED_PATHS | SPOT_PATHS)[name], SPOT if name in SPOT_PATHS else STEERED
    track = drive(path, path[0], settings, delay)
    assert_tracks(path, track)


@pytest.mark.parametrize("name", ["slalom", "three-point turn"])
@pytest.mark.parametrize(
    "changes",
    [
        {"max_speed": 1.5},
        {"max_speed": 0.1},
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
    track, follower = drive(path, compose(path[0], offset), STEERED), Follower(path, STEERED)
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
