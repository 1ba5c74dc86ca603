"""The real nodes drive the shipped robot. One simulation serves all tests, as it starts slowly."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist

from astar_planner import load_map
from astar_planner.model.geometry import wrap_angle
from support.dds import ROOT, Probe
from support.driving import distances_to_polyline
from support.gazebo import Gazebo
from support.navigation import MAP, Navigation, track_of

LOBBY = (0.0, 0.0, 0.0)
ROOMS = {
    "meeting room": (5.1, 4.6, 1.57),
    "washroom": (8.5, 0.5, 3.1),
    "server room": (13.6, 0.0, -2.0),
    "workshop": (14.0, -4.8, 0.0),
    "cafe": (17.6, -1.4, 0.8),
}


@pytest.fixture(scope="module")
def simulation():
    with Probe() as probe, Gazebo(probe) as gazebo:
        gazebo.wait_for(lambda: gazebo.odometry and gazebo.scans, "odometry and a scan")
        yield gazebo


@pytest.fixture
def gazebo(simulation):
    simulation.place_robot(LOBBY)
    return simulation


@pytest.fixture(scope="module")
def nodes(simulation):
    return Navigation(simulation)


@pytest.fixture
def navigation(nodes, gazebo):
    """Fails the test if the robot touches anything."""
    gazebo.idle(1)
    earlier = gazebo.contacts
    yield nodes
    nodes.cancel()
    gazebo.idle(1)
    assert gazebo.contacts.removeprefix(earlier)[:500] == "", "the robot touched something"


def test_the_bumper_reports_a_crash(gazebo):
    """Without this, silence in the other tests would prove nothing."""
    earlier = gazebo.contacts
    commands, forwards = gazebo.probe.connected(Twist, "cmd_vel"), Twist()
    forwards.linear.x = 0.5
    gazebo.place_robot((1.5, 0, 0))
    assert gazebo.contacts == earlier

    def crashed():
        commands.publish(forwards)
        return "reception" in gazebo.contacts.removeprefix(earlier)

    try:
        gazebo.wait_for(crashed, "contact with the reception desk", 20)
    finally:
        commands.publish(Twist())
        gazebo.idle(1)
    assert gazebo.pose[0] == pytest.approx(2.4 - 0.17, abs=0.03)


@pytest.mark.parametrize("pose", [LOBBY, (17.8, 1.5, 2.0), (18.5, -4.5, -1.0)])
def test_the_lidar_sees_what_the_map_shows(gazebo, pose):
    gazebo.place_robot(pose)
    gazebo.idle(1)
    scan, grid = gazebo.scans[-1], load_map(MAP)
    ranges = np.array(scan.ranges)
    angles = pose[2] + scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    hits = (complex(*pose[:2]) + ranges * np.exp(1j * angles))[np.isfinite(ranges)]
    x, y = grid.centre_of(np.nonzero(grid.occupancy == 100))
    gaps = np.abs(hits[:, None] - (x + 1j * y)).min(axis=1)
    assert scan.header.frame_id == "lidar"
    assert len(hits) > 300
    assert np.quantile(gaps, 0.98) < 0.06


def test_reaches_five_rooms(gazebo, navigation):
    for room, goal in ROOMS.items():
        first, started = len(gazebo.odometry), gazebo.time
        navigation.set_off(goal)
        navigation.arrive(goal)
        track = track_of(gazebo.odometry[first:])
        errors = np.min([distances_to_polyline(track, each) for each in navigation.routes()], 0)
        print(
            f"{room}: {gazebo.time - started:.0f} s, {len(navigation.routes())} paths, "
            f"tracked within {errors.max():.3f} m, "
            f"ended {math.dist(gazebo.pose[:2], goal[:2]):.3f} m and "
            f"{abs(wrap_angle(gazebo.pose[2] - goal[2])):.3f} rad off"
        )


def test_gets_round_a_box_that_is_dropped_in_its_way(gazebo, navigation):
    goal = (9.0, -4.9, 0.0)
    gazebo.place_robot((0.8, -4.2, 0))
    gazebo.idle(1)
    first = len(gazebo.odometry)
    route = navigation.set_off(goal)
    box = route[np.abs(route[:, 0] - 6.5).argmin(), :2]
    gazebo.add(ROOT / "worlds/box.sdf", *box, z=0.3)
    try:
        navigation.arrive(goal)
    finally:
        gazebo.remove("box")
    assert len(navigation.routes()) > 1
    gaps = np.hypot(*np.maximum(np.abs(track_of(gazebo.odometry[first:])[:, :2] - box) - 0.3, 0).T)
    assert gaps.min() > 0.17


def test_stops_when_cancelled(gazebo, navigation):
    navigation.set_off(ROOMS["cafe"])
    gazebo.wait_for(lambda: math.dist(gazebo.pose[:2], LOBBY[:2]) > 1, "the first metre")
    assert navigation.cancel()
    gazebo.wait_for(lambda: not navigation.paths[-1].poses, "an empty path")
    gazebo.idle(2)
    resting = gazebo.pose
    gazebo.idle(3)
    assert gazebo.is_at(resting, distance=0.005, angle=0.01)
    assert math.dist(resting[:2], LOBBY[:2]) < 4
