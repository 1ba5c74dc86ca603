"""What scans and clouds mark, and what it takes to clear a mark."""

from dataclasses import replace

import numpy as np
import pytest

from astar_planner import Planner
from astar_planner.errors import InputError
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.observation import Walls
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.sensors import Sensors, Source
from support.supervising import ANGLES, cloud_of, distances_to, scan_of
from support.worlds import room

WALL, BOX, POSE = (5, 0, 6, 4), (3, 1.8, 3.4, 2.2), (1.01, 2.01, 0.0)
LOW_BOX, PERSON = (3, 1.8, 0, 3.4, 2.2, 0.2), (3, 1.8, 0, 3.4, 2.2, 1.8)
TABLE_TOP = (3, 1.8, 0.9, 3.4, 2.2, 0.95)
each_frame = pytest.mark.parametrize("in_base_frame", [False, True])


class Store:
    def __init__(self, grid=None, **settings):
        self.walls = Walls(grid or room(WALL), NodeSettings(**settings))
        self.sensors, self.now = Sensors(), 0.0

    def absorb(self, reading, seconds=0.1):
        """Returns the marks."""
        self.now += seconds
        self.sensors.absorb(Source(type(reading).__name__, ""), reading, self.now, self.walls)
        return self.sensors.obstacles

    def repeat(self, reading, seconds):
        return [self.absorb(reading, 0.5) for _ in range(round(seconds / 0.5))][-1]


def ahead(reading):
    """What the beams towards the box say. The others see the wall, or nothing."""
    scan = scan_of([WALL], POSE)
    return replace(scan, ranges=np.where(np.abs(ANGLES) < 0.2, reading, scan.ranges))


@pytest.mark.parametrize("increment", [np.pi / 2, -np.pi / 2])
def test_hits_are_placed_by_the_sensors_pose(increment):
    pose = 1.01, 2.01, -increment
    scan = Scan(pose, pose, 0.0, increment, 0.1, 8.0, np.array([np.inf, 1.0]))
    assert Store().absorb(scan) == pytest.approx(np.array([[2.01, 2.01]]))


@pytest.mark.parametrize(
    ("reading", "at_once", "in_time"),
    [
        *((free, True, True) for free in (np.inf, 8.0, 3.99)),
        *((silent, False, True) for silent in (np.nan, 0.0, 9.0)),
        *((blind, False, False) for blind in (-np.inf, 0.01, 0.1)),
    ],
)
def test_what_each_kind_of_reading_clears(reading, at_once, in_time):
    store = Store()
    assert len(store.absorb(scan_of([WALL, BOX], POSE)))
    assert (not len(store.absorb(ahead(reading)))) == at_once
    assert (not len(store.repeat(ahead(reading), 2))) == in_time


@pytest.mark.parametrize("reading", [np.nan, 0.0])
def test_no_return_clears_at_once_where_it_is_declared_free(reading):
    store = Store(scan_invalid_is_free=True)
    store.absorb(scan_of([WALL, BOX], POSE))
    assert not len(store.absorb(ahead(reading)))


def test_beams_that_a_filter_masks_clear_nothing():
    def masked(yaw):
        scan = scan_of([WALL, BOX], (*POSE[:2], yaw))
        return replace(scan, ranges=np.where(np.abs(ANGLES) > 2, np.nan, scan.ranges))

    store = Store()
    marks = store.absorb(masked(0))
    assert store.repeat(masked(3), 30) is marks


@pytest.mark.parametrize(
    "scan",
    [
        scan_of([WALL, BOX, (2, 1.5, 2.1, 2.5)], POSE),
        scan_of([WALL, BOX], (1.01, 2.01, 3.0), view=270),
        scan_of([WALL, BOX], (0.3, 2, 0), range_max=2),
    ],
    ids=["hidden", "out of view", "out of range"],
)
def test_time_alone_removes_no_mark(scan):
    store = Store()
    marks = store.absorb(scan_of([WALL, BOX], POSE)).tolist()
    left = store.absorb(scan, seconds=1000).tolist()
    assert [mark for mark in marks if mark not in left] == []


def test_beams_that_graze_a_face_do_not_wear_it_away():
    store, rng = Store(), np.random.default_rng(0)
    for x in np.arange(1, 4.5, 0.02):
        scan = scan_of([WALL, BOX], (x, 1.2, 0), view=180)
        marks = store.absorb(replace(scan, ranges=scan.ranges + rng.normal(0, 0.01, 121)))
    for y in np.arange(1.8, 2.2, 0.02):
        assert np.hypot(*(marks - (3, y)).T).min() < 0.05


def test_each_beam_is_placed_at_its_own_time():
    """A 5.5 Hz lidar, on a robot that turns at 1 rad/s and drives at 0.5 m/s."""
    shares = np.linspace(0, 1, len(ANGLES))
    poses = np.add((2.6, 2, 0), np.outer(shares, (0.09, 0, 0.18)))
    rays = np.column_stack([np.cos(poses[:, 2] + ANGLES), np.sin(poses[:, 2] + ANGLES)])
    ranges = [
        distances_to([WALL], pose[:2], ray[None]) for pose, ray in zip(poses, rays, strict=True)
    ]
    scan = replace(scan_of([], (2.6, 2, 0)), ranges=np.ravel(ranges))
    assert len(Store().absorb(scan))
    assert not len(Store().absorb(replace(scan, last_sensor=tuple(poses[-1]))))


def test_far_hits_clear_marks_and_make_none():
    store = Store(room(), obstacle_max_range=2.5)
    assert (store.absorb(scan_of([WALL, BOX], POSE))[:, 0] < 3.1).all()
    assert not len(store.absorb(scan_of([WALL], POSE)))


def test_a_ghost_just_in_front_of_a_wall_is_cleared():
    store = Store()
    assert len(store.absorb(scan_of([(4.97, 0, 6, 4)], (3, 2, 0))))
    marks = store.absorb(scan_of([WALL], (3, 2, 0)))
    assert not (np.abs(marks[:, 1] - 2) < 1).any()


def test_a_thing_that_sticks_out_of_a_wall_by_less_than_a_coarse_cell_is_marked():
    grid = room((3, 0, 3.1, 1.5), (3, 2.4, 3.1, 4), resolution=0.1)
    planner = Planner(grid, NodeSettings(inflation_radius=0).for_planner())
    planner.update_obstacles(Store(grid).absorb(scan_of([(3, 1.5, 3.1, 1.565)], (2, 2, 0))))
    x, y, _ = planner.plan((2, 1), (4, 1)).poses.T
    assert y[(x >= 3) & (x <= 3.1)].min() >= 1.565 + 0.22


def test_a_mark_that_the_robot_stands_on_is_dropped():
    store = Store()
    store.absorb(scan_of([(3, 1.95, 3.1, 2.05)], POSE))
    assert not len(store.absorb(scan_of([], (3.05, 2, 0), view=90)))


@pytest.mark.parametrize(
    "broken", [{"angle_increment": np.nan}, {"ranges": np.empty(0)}, {"range_max": 0.0}]
)
def test_a_broken_scan_is_refused(broken):
    store = Store(scan_invalid_is_free=True)
    store.sensors.declare(["Scan"], [])
    store.absorb(replace(scan_of([BOX], POSE), **broken))
    with pytest.raises(InputError, match="no usable scan"):
        store.sensors.check(store.now, 1.0)


def test_a_lone_hit_just_off_a_wall_is_noise_and_two_together_are_not():
    def marks(*ranges):
        pose = 3.01, 2.01, 0.0
        return len(Store().absorb(Scan(pose, pose, 0.0, 0.001, 0.1, 8.0, np.array(ranges))))

    assert (marks(1.99, 1.955, 1.99), marks(1.99, 1.955, 1.955, 1.99)) == (0, 1)


@each_frame
@pytest.mark.parametrize("thing", [LOW_BOX, PERSON, TABLE_TOP])
def test_a_camera_marks_a_thing_and_sees_it_leave(thing, in_base_frame):
    store = Store()
    marks = store.absorb(cloud_of([thing], POSE, size=(320, 240), in_base_frame=in_base_frame))
    assert len(marks) >= 8
    assert (np.abs(marks - (3.2, 2)) < 0.201).all()
    assert not len(store.repeat(cloud_of([], POSE, in_base_frame=in_base_frame), 2))


def test_a_camera_marks_neither_the_floor_nor_what_the_robot_passes_under():
    assert not len(Store(max_obstacle_height=0.8).absorb(cloud_of([TABLE_TOP], POSE)))


@each_frame
@pytest.mark.parametrize("thing", [LOW_BOX, TABLE_TOP])
def test_what_leaves_the_cameras_view_stays_marked_whatever_a_lidar_sees(thing, in_base_frame):
    store, wall = Store(), (5, 0, 0, 6, 4, 2)
    poses = [(x, 2, 0) for x in np.arange(1, 2.76, 0.05)]
    poses += [(2.75, 2, yaw) for yaw in np.arange(0, 2, 0.1)]
    for pose in poses:
        cloud = cloud_of([thing, wall], pose, (0.1, 0, 0.6 if thing is LOW_BOX else 0.4))
        if in_base_frame:
            cloud = cloud_of([thing, wall], pose, cloud.mount[:3, 3], in_base_frame=True)
        store.absorb(cloud, 0.5)
        marks = store.absorb(scan_of([WALL], pose))
    for y in np.arange(1.8, 2.2, 0.02):
        assert np.hypot(*(marks - (3, y)).T).min() < 0.06


def test_a_camera_does_not_mark_the_robots_own_forks():
    store = Store(footprint=[(1.4, 0.45), (-0.4, 0.45), (-0.4, -0.45), (1.4, -0.45)])
    assert not len(store.absorb(cloud_of([(1.5, 1.7, 0.1, 2.35, 2.3, 0.2)], POSE)))


@each_frame
def test_a_camera_that_is_too_near_a_known_wall_to_see_has_not_failed(in_base_frame):
    store = Store()
    store.sensors.declare([], ["Cloud"])
    store.absorb(cloud_of([(5, 0, 0, 6, 4, 2)], (4.75, 2, 0), in_base_frame=in_base_frame))
    store.sensors.check(store.now, 1.0)
    store.absorb(cloud_of([], (4.75, 2, 1.6), in_base_frame=in_base_frame, depth=0), seconds=2)
    with pytest.raises(InputError, match="no valid point"):
        store.sensors.check(store.now, 1.0)


def test_a_covered_camera_has_failed():
    store = Store()
    store.sensors.declare([], ["Cloud"])
    store.absorb(cloud_of([], POSE, depth=0))
    with pytest.raises(InputError, match="no valid point"):
        store.sensors.check(store.now, 1.0)
