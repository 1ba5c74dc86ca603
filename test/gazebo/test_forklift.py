"""The forklift of config/forklift.yaml, whose wheels really steer."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist

from astar_planner import Settings, load_map
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.model.geometry import wrap_angle
from support.bodies import least_distance, walls
from support.dds import ROOT, Probe
from support.driving import corner_errors
from support.gazebo import Gazebo
from support.navigation import Navigation, track_of

SETTINGS = Settings(**load_parameters(ROOT / "config/forklift.yaml"))
MAP = ROOT / "maps/stockroom.yaml"
START = (0.0, 0.0, 0.0)
SLOT = (7.0, 2.7, math.pi / 2)
BACKED_OUT = (9.0, 0.5, math.pi)


@pytest.fixture(scope="module")
def gazebo():
    with Probe() as probe, Gazebo(probe, "stockroom.sdf") as gazebo:
        gazebo.wait_for(lambda: gazebo.odometry and gazebo.scans, "odometry and a scan")
        yield gazebo


def test_its_steering_takes_time_and_has_the_radius_that_the_planner_is_told(gazebo):
    commands = gazebo.probe.connected(Twist, "cmd_vel")
    gazebo.place_robot(START)
    command = Twist()
    command.linear.x = 0.3
    commands.publish(command)
    gazebo.idle(1)
    first = len(gazebo.odometry)
    command.angular.z = -1.0
    commands.publish(command)
    gazebo.idle(3)
    commands.publish(Twist())
    steps = np.diff(track_of(gazebo.odometry[first:]), axis=0)
    curvatures = -steps[:, 2] / np.hypot(steps[:, 0], steps[:, 1])
    gazebo.idle(1)
    assert curvatures[-10:].mean() == pytest.approx(1 / SETTINGS.minimum_turning_radius, rel=0.05)
    steering = np.flatnonzero((curvatures > 0.1) & (curvatures < 0.9))
    assert 0.6 < len(steering) * 3 / len(steps) < 1.1


def test_parks_in_the_pallet_slot_and_backs_out(gazebo):
    gazebo.place_robot(START)
    navigation = Navigation(gazebo, "forklift.yaml", MAP)
    obstacles = walls(load_map(MAP), SETTINGS)
    gazebo.idle(1)
    for goal in (SLOT, BACKED_OUT):
        first = len(gazebo.odometry)
        navigation.set_off(goal)
        navigation.arrive(goal)
        track = track_of(gazebo.odometry[first:])
        routes = navigation.routes()
        error = np.min([corner_errors(track, each, SETTINGS.polygon) for each in routes], 0).max()
        clearance = least_distance(obstacles, SETTINGS, track, samples=1)
        print(
            f"to {goal}: {len(routes)} paths, corners within {error:.3f} m, "
            f"{clearance:.3f} m clear, ended {math.dist(gazebo.pose[:2], goal[:2]):.3f} m and "
            f"{abs(wrap_angle(gazebo.pose[2] - goal[2])):.3f} rad off"
        )
        assert clearance > 0
        assert error < SETTINGS.footprint_padding
        assert gazebo.is_at(goal, distance=0.05, angle=0.035)
    assert gazebo.contacts[:500] == "", "the robot touched something"


def test_the_bumper_reports_the_tips_of_the_forks(gazebo):
    gazebo.place_robot((5.9, 1.72, math.pi / 2))
    gazebo.wait_for(lambda: "pallet" in gazebo.contacts, "contact with a pallet", 10)
