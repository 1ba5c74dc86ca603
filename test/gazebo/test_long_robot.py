"""The robot of config/amr.yaml, which is 1.0 m long and 0.6 m wide."""

import numpy as np
import pytest

from astar_planner import Settings
from astar_planner.formats.parameter_file import load_parameters
from support.dds import ROOT, Probe
from support.driving import corner_errors
from support.gazebo import Gazebo
from support.navigation import Navigation, track_of

SETTINGS = Settings(**load_parameters(ROOT / "config/amr.yaml"))
DOOR = (8.0, 1.4)  # the washroom's, which is 0.9 m wide


@pytest.fixture(scope="module")
def gazebo():
    with Probe() as probe, Gazebo(probe, "office_amr.sdf") as gazebo:
        gazebo.wait_for(lambda: gazebo.odometry and gazebo.scans, "odometry and a scan")
        yield gazebo


def test_passes_a_door_that_is_narrower_than_it_is_long_turns_and_comes_out(gazebo):
    gazebo.place_robot((5.0, 2.2, 0.0))
    navigation = Navigation(gazebo, "amr.yaml")
    gazebo.idle(1)
    for goal in [(8.4, 0.6, 3.14), (10.8, 0.0, -1.57)]:
        first = len(gazebo.odometry)
        navigation.set_off(goal)
        navigation.arrive(goal)
        track, routes = track_of(gazebo.odometry[first:]), navigation.routes()
        error = np.min([corner_errors(track, each, SETTINGS.polygon) for each in routes], 0).max()
        print(f"to {goal}: {len(routes)} paths, corners within {error:.3f} m")
        assert np.hypot(*(track[:, :2] - DOOR).T).min() < 0.15
        assert error < SETTINGS.footprint_padding
    assert gazebo.contacts[:500] == "", "the robot touched something"


def test_the_bumper_reports_a_corner_where_the_round_robot_would_be_clear(gazebo):
    gazebo.place_robot((1.86, 0.0, 0.54))
    gazebo.wait_for(lambda: "reception" in gazebo.contacts, "contact with the desk", 10)
