import math
from itertools import pairwise

import numpy as np
import pytest

from astar_planner.model.progress import progress


def through(*corners, spacing=0.05):
    points = [corners[0]]
    for start, end in pairwise(corners):
        points += list(np.linspace(start, end, math.ceil(math.dist(start, end) / spacing) + 1)[1:])
    return np.c_[points, np.zeros(len(points))]


def three_point_turn():
    """Forwards, backwards and forwards again, on arcs of radius 1 that touch at the cusps."""
    poses = [(0.0, 0.0, 0.0)]
    for step in np.repeat([0.05, -0.05, 0.05], 21):
        x, y, yaw = poses[-1]
        poses.append(
            (x + step * math.cos(yaw + 0.025), y + step * math.sin(yaw + 0.025), yaw + 0.05)
        )
    return np.array(poses)


def corner_with_a_turn(turn):
    """East to (1, 0), round on the spot in poses 20 to 40, and away."""
    onward = through((1, 0), (1 + math.cos(turn), math.sin(turn)))[1:] + np.array([0, 0, turn])
    return np.vstack(
        [through((0, 0), (1, 0)), np.linspace((1, 0, 0), (1, 0, turn), 21)[1:], onward]
    )


PATHS = {
    "U-turn": through((0, 0), (2, 0), (2, 0.4), (0, 0.4)),
    "there and back": through((0, 0), (2, 0), (0, 0)),
    "crossing itself": through((0, 0), (2, 0), (2, 1), (1, 1), (1, -1)),
    "patrol of two laps": through((0, 0), *[(1, 0), (1, 1), (0, 1), (0, 0)] * 2),
    "three-point turn": three_point_turn(),
    "turn on the spot": corner_with_a_turn(2.0),
    "repeated poses": np.repeat(through((0, 0), (1, 0), (1, 1)), 2, axis=0),
}


@pytest.mark.parametrize("stride", [1, 5])
@pytest.mark.parametrize("noise", [0, 0.004])
@pytest.mark.parametrize("name", PATHS)
def test_keeps_up_with_a_robot_and_never_runs_ahead(name, noise, stride):
    poses, random, first = PATHS[name], np.random.default_rng(0), 0
    for true in np.arange(0, len(poses) - 1, stride / 4):
        robot = [np.interp(true, range(len(poses)), each) for each in poses.T]
        place = progress(poses, robot + random.uniform(-noise, noise, 3), first)
        assert first <= place.pose
        assert true - 4 <= place.pose + place.share <= true + 2
        assert place.gap < 0.05
        first = place.pose


def test_the_place_is_the_nearest_point_of_the_pass():
    poses = through((0, 0), (4, 0), spacing=1)
    assert progress(poses, (2.25, 0.3)) == pytest.approx((2, 0.25, 0.3))
    assert progress(poses, (-1, 0)) == (0, 0, 1)
    assert progress(poses, (4.2, 0)) == pytest.approx((4, 0, 0.2))
    assert progress(poses, (0, 0), first=4) == (4, 0, 4)
    assert progress(poses[:1], (0, 2, 1)) == (0, 0, 2)


def test_a_robot_between_the_legs_of_a_u_turn_is_on_the_first():
    assert progress(PATHS["U-turn"], (1.01, 0.3)) == pytest.approx((20, 0.2, 0.3))
    assert progress(PATHS["U-turn"], (1.01, 0.3), stray=0).pose == 67


def test_a_strayed_robot_is_on_the_first_of_equal_laps():
    assert progress(PATHS["patrol of two laps"], (0.51, -2)) == pytest.approx((10, 0.2, 2))


@pytest.mark.parametrize("turn", [1.5, -2.0, 3.9])
@pytest.mark.parametrize("position", [(0.98, 0), (1, 0), (1.01, 0.02), (1.01, -0.02)])
def test_the_heading_tells_how_much_of_a_turn_on_the_spot_is_left(turn, position):
    poses = corner_with_a_turn(turn)
    assert progress(poses, (*position, 0)).pose in (19, 20)
    halfway = math.remainder(0.525 * turn, math.tau)
    assert progress(poses, (*position, halfway))[:2] == pytest.approx((30, 0.5))
    assert progress(poses, (*position, 1.001 * turn)).pose == 40


def test_the_work_follows_the_distance_moved():
    class Watched(np.ndarray):
        def __getitem__(self, index):
            read.append(len(part := np.asarray(self)[index]))
            return part

    poses = np.zeros((2_000_000, 3))
    poses[:, 0] = 0.05 * np.arange(len(poses))
    for moved in (1, 1000):
        read = []
        place = progress(poses.view(Watched), (0.05 * (5000 + moved) + 0.01, 0.1, 0), first=5000)
        assert place.pose == 5000 + moved
        assert sum(read) < 100 + 6 * moved
