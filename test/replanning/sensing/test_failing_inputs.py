"""While an input is missing, stale or refused there is no path, and the goal resumes after it."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from astar_planner import Planner
from astar_planner.errors import InputError
from astar_planner.replanning.sensing import feeds
from support.oracles import least_clearance
from support.supervising import Rig, scan_of
from support.worlds import room, two_doors

SHUT_DOOR = [(2.9, 0.5, 3, 1.5)]


def assert_holds(rig, words):
    assert (rig.step(), rig.state) == (None, "blocked")
    assert words in rig.error


def passes_the_door(rig):
    return any(path.poses[:, 0].max() > 2.7 for path in rig.published if path)


def test_a_stale_pose_stops_the_robot_until_it_returns():
    rig = Rig(room())
    rig.pose = None
    assert_holds(rig, "no pose")
    rig.pose = (1, 1, 0)
    assert rig.step() is not None


def test_a_robot_at_a_shut_door_stays_there_when_the_lidar_dies():
    rig = Rig(two_doors(upper=False), boxes=SHUT_DOOR, use_scan=True, patience=60)
    rig.boxes = None
    rig.wait(30)
    assert_holds(rig, "no usable scan from 'lidar'")
    rig.boxes = SHUT_DOOR
    assert_holds(rig, "obstacles that the scan saw")
    assert not any(rig.published)
    rig.boxes = []
    assert rig.step() is not None


@pytest.mark.parametrize("reading", [np.nan, -np.inf, 0.0, 99.0, 0.1])
def test_scans_that_say_nothing_are_as_bad_as_none(reading):
    rig = Rig(room(), use_scan=True)
    rig.boxes, blank = None, scan_of([], rig.pose)
    for _ in range(10):
        rig.absorb(replace(blank, ranges=np.full(240, reading)))
        rig.step(0.11)
    assert_holds(rig, "no reading")
    assert "scan_invalid_is_free" in rig.error


def test_a_goal_sent_while_the_lidar_is_down_starts_when_it_is_back():
    rig = Rig(room(), boxes=None, use_scan=True)
    assert (rig.wait(20), rig.state) == (None, "blocked")
    rig.boxes = []
    assert rig.step() is not None


def test_a_door_within_range_min_is_not_forgotten():
    rig = Rig(two_doors(upper=False), boxes=SHUT_DOOR, use_scan=True, patience=60)
    rig.lidar, rig.pose = {"range_min": 0.9}, (2.5, 1, 0)
    rig.wait(30)
    assert not passes_the_door(rig)
    rig.boxes = []
    rig.step()
    assert passes_the_door(rig)


def test_a_door_that_shuts_within_range_min_stops_the_robot():
    rig = Rig(two_doors(upper=False), (2.5, 1, 0), use_scan=True)
    rig.lidar, rig.boxes = {"range_min": 0.9}, SHUT_DOOR
    assert rig.step() is None


@pytest.mark.parametrize("topic", ["scan", "low_scan"])
def test_two_lidars_keep_their_own_marks_and_both_must_work(topic):
    rig = Rig(two_doors(upper=False), use_scan=True, scan_topics=["scan", topic])
    for _ in range(2):
        rig.absorb(scan_of(SHUT_DOOR, rig.pose), "low", topic)
        assert_holds(rig, "obstacles that the scan saw")
    rig.absorb(scan_of([], rig.pose), "low", topic)
    assert rig.step() is not None
    rig.wait(1)
    assert_holds(rig, f"from 'low' on {topic}")


@pytest.mark.parametrize("listed", [{"scan_topics": ["scan", "rear"]}, {"cloud_topics": ["rear"]}])
def test_every_listed_topic_must_deliver(listed):
    rig = Rig(room(), use_scan=True)
    rig.set(**listed)
    assert_holds(rig, "on rear yet")
    rig.set(scan_topics=["scan"], cloud_topics=[])
    assert rig.step() is not None


def test_a_stray_scan_stops_nothing_for_long():
    rig = Rig(two_doors(upper=False), use_scan=True)
    rig.inputs.sensors.refuse("scan", "no transform from 'stray'")
    assert rig.wait(5) is not None
    rig.absorb(scan_of(SHUT_DOOR, rig.pose), "stray")
    assert rig.wait(2) is not None


@pytest.mark.parametrize("is_free", [False, True])
@pytest.mark.parametrize("has_walls", [False, True])
def test_a_lidar_that_misses_nearly_every_mapped_wall_has_failed(has_walls, is_free):
    grid = two_doors() if has_walls else room()
    rig = Rig(grid, boxes=None, use_scan=True, scan_invalid_is_free=is_free)
    rig.absorb(replace(scan_of([], rig.pose), ranges=np.array([0.9] + [np.nan] * 239)))
    assert (rig.step() is None) == has_walls
    assert ("the map has walls in range" in rig.error) == has_walls


def test_a_lidar_that_is_declared_to_say_zero_may_see_nothing_at_all():
    rig = Rig(room(), boxes=None, use_scan=True, scan_invalid_is_free=True)
    rig.absorb(scan_of([], rig.pose, nothing=0.0))
    assert rig.step() is not None


def test_the_robots_own_body_is_no_obstacle():
    rig = Rig(room(), boxes=[(1.12, 0.97, 1.15, 1.03)], use_scan=True)
    assert (rig.path.length, rig.path.clear_from) == (pytest.approx(4), 0)


@pytest.mark.parametrize("feed", ["map", "mask"])
def test_a_refused_grid_holds_the_robot_until_a_good_one_comes(feed):
    rig = Rig(room())
    getattr(rig.inputs, feed).refuse("it is cut short")
    rig.wait(20)
    assert_holds(rig, "unusable: it is cut short")
    getattr(rig.inputs, feed).accept(room(), "map", rig.now)
    assert rig.step() is not None


def test_a_mask_that_is_expected_is_waited_for():
    rig = Rig(room(), use_keepout_mask=True)
    assert (rig.path, rig.state) == (None, "waiting")
    rig.inputs.mask.accept(room(), "map", rig.now)
    assert rig.step() is not None


def test_a_mask_follows_its_frame():
    rig, mask = Rig(room()), room((0, 0, 1, 2), size=(1, 2))
    rig.inputs.mask.accept(mask, "cart", rig.now)
    assert_holds(rig, "cannot place the keepout mask")
    rig.frames["cart", "map"] = (2.5, 2, 0)
    assert rig.step().length == pytest.approx(4)
    scene, rig.frames["cart", "map"] = rig.snapshot.scene, (2.5, 2.001, 0)
    rig.step()
    assert rig.snapshot.scene is scene
    rig.frames["cart", "map"] = (2.5, 0, 0)
    assert least_clearance(room((2.5, 0, 3.5, 2)), rig.step().poses) >= 0.22


@pytest.mark.parametrize("count", [0, 30])
def test_a_costmap_that_stops_coming_is_stale(count):
    grid = Planner(room()).costmap()
    rig = Rig(grid, map_is_costmap=True, start_source="initialpose", costmap_timeout=3)
    first = rig.path
    for _ in range(count):
        assert rig.step(0.2, grid) is first
    assert rig.wait(2.5) is first
    rig.wait(1)
    assert_holds(rig, "have stopped for costmap_timeout 3 s")
    assert rig.step(0.1, grid) is not None


def test_a_mapper_that_publishes_only_while_the_robot_moves_may_rest():
    rig = Rig(room(), start_source="initialpose")
    first = rig.path
    for _ in range(30):
        rig.step(1, room())
    assert rig.wait(100) is first


def test_a_large_file_is_read_elsewhere_and_is_missing_meanwhile(tmp_path):
    file, threads = tmp_path / "lanes.geojson", []
    file.write_bytes(bytes(feeds.LARGEST_QUICK_FILE + 1))
    may_finish = threading.Event()

    def load(_name):
        threads.append(threading.current_thread())
        may_finish.wait()
        raise ValueError("not JSON")

    feed = feeds.FileFeed(str(file), load, may_wait=False)
    with pytest.raises(InputError, match="still reading"):
        feed.content()
    may_finish.set()
    feed._content.exception(60)
    with pytest.raises(InputError, match="not JSON"):
        feed.content()
    assert threads != [threading.current_thread()]


@pytest.mark.parametrize(
    ("settings", "gap"),
    [
        ({}, 0.19),
        ({"robot_radius": 0.5}, 0.38),
        ({"robot_radius": 0.1}, 0.12),
        ({"footprint": "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"}, 0.33),
    ],
)
@pytest.mark.compiled
def test_a_thing_outside_the_declared_body_is_an_obstacle_whatever_the_margin(settings, gap):
    post = (1 + gap, 1.99, 1.01 + gap, 2.01)
    rig = Rig(room(), (1, 2, 0), (5, 2, 0), [post], use_scan=True, **settings)
    assert len(rig.snapshot.scene.obstacles)
    assert rig.path is None or np.hypot(*(rig.path.poses[:, :2] - post[:2]).T).min() > gap - 0.02


def test_a_lidar_that_looks_through_what_is_too_close_clears_nothing_there():
    rig = Rig(two_doors(upper=False), boxes=SHUT_DOOR, use_scan=True, patience=60)
    rig.lidar, rig.pose, rig.boxes = {"range_min": 0.9}, (2.5, 1, 0), []
    rig.wait(30)
    assert not passes_the_door(rig)
    rig.drive()
    assert rig.state == "reached", "it backs off and looks again"


def test_an_explorer_keeps_clear_of_what_it_sees_just_beyond_the_edge():
    wall = [(3.02, 0, 3.2, 2)]
    rig = Rig(room(size=(3, 2)), goal=(5, 1, 0), boxes=wall, use_scan=True, allow_unknown=True)
    assert rig.path.poses[:, 0].max() <= 3.02 - 0.22


def test_an_outage_uses_up_none_of_the_patience_for_a_blocked_way():
    rig = Rig(two_doors(upper=False), use_scan=True)
    rig.boxes = None
    rig.wait(100)
    rig.boxes = SHUT_DOOR
    assert (rig.wait(25), rig.state) == (None, "blocked")
    rig.boxes = []
    assert rig.step() is not None


def test_one_missed_pose_during_a_slow_first_search_does_not_end_the_goal():
    rig = Rig(room(), goal=None)
    rig.executor.is_slow = True
    rig.send((5, 1, 0))
    rig.wait(15)
    rig.pose = None
    rig.step()
    rig.pose, rig.executor.is_slow = (1, 1, 0), False
    assert rig.step() is not None


def test_a_lost_pose_is_a_fault_even_without_a_goal():
    rig = Rig(room(), pose=None, goal=None)
    assert rig.inputs.pose_fault() is None
    for rig.pose in ((1, 1, 0), None):
        assert (rig.inputs.pose_fault() is None) == (rig.pose is not None)
