"""Outcomes, waypoints, people, exploring and floors."""

import numpy as np
import pytest
import shapely

from support.bodies import bodies, rectangle
from support.supervising import Rig
from support.worlds import room, two_doors

PERSON_IN_THE_DOOR, SHUT_DOORS = (2.8, 0.7, 3.0, 1.3), [(2.9, 0.5, 3, 1.5), (2.9, 4.5, 3, 5.5)]


def states(rig):
    return [status.state.value for status in rig.statuses]


def test_every_goal_gets_an_outcome_of_its_own():
    rig = Rig(room())
    first = rig.goal
    rig.send((5, 3, 0))
    rig.supervisor.cancel()
    assert rig.step() is None
    assert states(rig) == ["following", "overtaken", "following", "cancelled"]
    assert [status.goal is first for status in rig.statuses] == [True, True, False, False]


def test_the_remaining_distance_follows_the_robot():
    rig = Rig(room())
    rig.pose = (3.52, 1, 0)
    rig.step()
    assert rig.supervisor.status.distance_remaining == pytest.approx(1.48)


def test_arrival_needs_the_heading_too():
    rig = Rig(room())
    rig.pose = (4.98, 1, 1.0)
    assert rig.step() is not None
    rig.pose = (4.98, 1, 0.05 + 2 * np.pi)
    assert (rig.step(), rig.state) == (None, "reached")


def test_a_robot_that_makes_no_progress_fails_its_goal():
    rig = Rig(room())
    assert rig.wait(29) is not None
    rig.pose = (1.2, 1, 0)
    assert rig.wait(29) is not None
    assert (rig.wait(2), rig.state) == (None, "failed")
    assert "NoProgressError" in rig.error
    assert Rig(room(), start_source="initialpose").wait(100) is not None


def test_a_patrol_that_ends_where_it_begins_visits_every_stop():
    rig, stops, visited = Rig(room(), goal=None), [(5, 1, 0), (5, 3, 0), (1, 1, 0)] * 2, []
    rig.send(*stops)
    rig.drive(until=lambda: visited.append(rig.pose[:2]))
    assert rig.state == "reached"
    for stop in stops:
        gaps = np.hypot(*np.subtract(visited, stop[:2]).T)
        assert gaps.min() < 0.1
        visited = visited[(gaps < 0.1).argmax() :]


def test_replanning_keeps_the_waypoints_that_are_still_ahead():
    rig = Rig(room(), goal=None)
    rig.send((3, 1, 0), (5, 3, 0), (1, 3, 0))
    rig.drive(until=lambda: rig.pose[0] > 3.5)
    path = rig.step(0, room((2.8, 2.6, 3.2, 3.4)))
    assert path.poses[list(path.via_indices), :2] == pytest.approx(np.array([[5, 3]]))
    assert rig.supervisor.status.stops_remaining == 2


def test_a_robot_that_is_pushed_onto_a_later_leg_skips_no_waypoint():
    rig = Rig(room(), goal=None)
    rig.send((5, 1, 0), (5, 3, 0), (1, 3, 0))
    rig.pose = (2, 3, 0)
    assert len(rig.step().via_indices) == 2


@pytest.mark.parametrize("is_there_first", [False, True])
def test_a_passer_by_causes_no_long_detour(is_there_first):
    rig = Rig(two_doors(), boxes=[PERSON_IN_THE_DOOR] * is_there_first, use_scan=True)
    rig.boxes = [PERSON_IN_THE_DOOR]
    assert (rig.wait(3), rig.state) == (None, "blocked")
    rig.boxes = []
    assert rig.step().length < 4.1
    assert all(path.length < 4.1 for path in rig.published if path)


def test_the_long_way_is_taken_after_detour_wait_and_a_sidestep_at_once():
    rig = Rig(two_doors(), use_scan=True)
    rig.boxes = [PERSON_IN_THE_DOOR]
    assert rig.wait(5) is None
    assert rig.wait(0.5).length > 8
    open_floor = Rig(room(), (1, 2, 0), (5, 2, 0), use_scan=True)
    open_floor.boxes = [(2.8, 1.7, 3.0, 2.3)]
    assert 4.1 < open_floor.step().length < 5


def test_people_on_the_goal_are_waited_for():
    rig = Rig(room(), (3, 1, 0), boxes=[(4.95, 0.3, 5.2, 1.7)], use_scan=True, goal_tolerance=0.1)
    assert rig.state == "blocked"
    rig.boxes = []
    assert rig.step().goal_offset == 0


@pytest.mark.parametrize("jump", [0.1, 0.2])
def test_a_jump_of_localisation_at_the_goal_does_not_restart_the_approach(jump):
    rig = Rig(room(), goal=(5, 1, 2))
    for rig.pose in [(4.99, 1, 0), (4.99, 1 + jump, 0.5), (5, 1, 1), (4.99 - jump, 1, 1.5)]:
        assert np.hypot(*(rig.step().poses[-1, :2] - rig.pose[:2])) < 0.05
    rig.pose = (4.99 - jump, 1, 2)
    assert (rig.step(), rig.state) == (None, "reached")
    assert rig.supervisor.status.goal_offset == pytest.approx(jump + 0.01)


def test_a_robot_that_merely_stops_short_has_not_arrived():
    rig = Rig(room())
    rig.pose = (4.85, 1, 0)
    assert rig.wait(5) is not None


@pytest.mark.compiled
def test_a_robot_between_two_shut_doors_gives_up_rather_than_shuttle():
    """Only a short lidar sees that they are shut, and each is doubted on the way to the other."""
    rig = Rig(two_doors(), (2, 2.9, 0), None, SHUT_DOORS, use_scan=True, scan_persistence=2)
    rig.lidar = {"range_max": 1.2}
    rig.send((5, 3, 0))
    rig.drive(1000)
    assert rig.state == "failed"
    assert "obstacles that the scan saw" in rig.error


@pytest.mark.compiled
@pytest.mark.parametrize("nothing", [np.inf, 0.0])
@pytest.mark.parametrize("has_left", [False, True])
@pytest.mark.parametrize("robot", [{}, {"footprint": rectangle(-0.2, 0.2, 0.15)}])
def test_the_robot_turns_to_look_at_a_person_behind_it(robot, has_left, nothing):
    rig = Rig(two_doors(upper=False), (2.2, 1, 0), None, None, use_scan=True, **robot)
    walls = [(0, 0, 0.01, 6), (5.99, 0, 6, 6), (2.9, 0, 3.1, 0.5), (2.9, 1.5, 3.1, 6)]
    rig.lidar, rig.boxes = {"view": 180, "nothing": nothing}, [*walls, PERSON_IN_THE_DOOR]
    rig.step()
    rig.pose, rig.boxes = (2.2, 1, 3.1), walls if has_left else rig.boxes
    rig.wait(15)
    look = rig.send((5, 1, 0))
    assert look.poses[:, 0].max() < 2.5
    assert abs(look.poses[-1, 2]) < 0.5
    rig.drive()
    assert rig.state == ("reached" if has_left else "failed")


@pytest.mark.compiled
def test_a_forklift_that_has_parked_does_not_reverse_into_the_pallet_that_it_passed():
    pallet, body = (5, 2.6, 5.8, 3.4), rectangle(-0.4, 1.4, 0.45)
    truck = {"footprint": body, "minimum_turning_radius": 1, "allow_reversing": True}
    rig = Rig(room(size=(12, 5)), (1, 3, 0), None, None, use_scan=True, reverse_penalty=1, **truck)
    rig.lidar, rig.boxes = {"view": 270, "ahead": 1.4}, [pallet]
    for goal in (10, 3, 0), (1, 3, 0):
        rig.wait(15)
        rig.send(goal)
        track = []
        rig.drive(until=lambda track=track: track.append(rig.pose))
        assert rig.state == "reached"
        assert (
            not shapely.box(*pallet).intersects(bodies(rig.inputs.settings, np.array(track))).any()
        )


def test_a_goal_beyond_the_edge_leads_the_robot_on_while_the_map_grows():
    rig = Rig(room(size=(3, 2)), goal=(5.5, 1, 0), allow_unknown=True)
    assert rig.supervisor.status.goal_offset == pytest.approx(2.5, abs=0.05)
    for width in (4, 6):
        rig.drive(until=lambda: rig.state == "blocked")
        assert "until it grows" in rig.error
        assert rig.step(1, room(size=(width, 2))) is not None
    rig.drive()
    assert (rig.state, rig.pose) == ("reached", pytest.approx((5.5, 1, 0), abs=0.05))


def test_it_heads_for_a_part_of_the_edge_that_is_open():
    walled = room((2.9, 0, 3, 4), (0, 0, 3, 0.1), size=(3, 4))
    assert Rig(walled, goal=(9, 1, 0), allow_unknown=True).path.poses[-1, 1] > 3.9


def test_loading_another_map_ends_the_goal_and_drops_the_marks():
    rig = Rig(room(), boxes=[(3, 3, 3.5, 3.5)], use_scan=True)
    rig.inputs.map.accept(room(), "map", rig.now, is_loaded=True)
    assert rig.step() is not None, "the same map again is no other map"
    rig.boxes = []
    rig.inputs.map.accept(two_doors(), "map", rig.now, is_loaded=True)
    assert (rig.step(), rig.state, len(rig.snapshot.scene.obstacles)) == (None, "failed", 0)
    assert "MapChangedError" in rig.error
    assert rig.send((5, 1, 0)) is not None


def test_repeated_jumps_never_walk_the_goal_away():
    rig = Rig(room(), goal=(5, 1, 2))
    for y in (1, 1.18, 1.36, 1.54):
        rig.pose = (4.99, y, 0)
        rig.step()
    assert tuple(rig.path.poses[-1]) == (5, 1, 2)
    assert rig.supervisor.status.goal_offset == 0


@pytest.mark.compiled
@pytest.mark.parametrize("radius", [0, 0.5])
@pytest.mark.parametrize("stop", [(4, 2.08, 0), (4.07, 2, 0)])
def test_a_body_that_stops_beside_its_goal_or_beyond_it_is_not_sent_round(radius, stop):
    body = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"
    rig = Rig(room(), (1, 2, 0), (4, 2, 0), footprint=body, minimum_turning_radius=radius)
    rig.pose = stop
    rig.wait(2.5)
    assert rig.state == "reached"
    assert rig.supervisor.status.goal_offset == pytest.approx(0.075, abs=0.006)


def test_a_robot_that_is_led_round_in_circles_fails_its_goal():
    rig = Rig(room())
    while rig.state == "following" and rig.now < 100:
        rig.pose = (1, 1, 0)
        rig.drive(8)
        rig.pose = (1, 2, 0)
        rig.step()
    assert "circles" in rig.error


def test_a_robot_that_shuffles_fails_within_patience():
    rig = Rig(room(), patience=10)
    for step in range(60):
        rig.pose = (1 + 0.1 * (step % 4), 1 + 0.6 * (step // 4 % 2), 0)
        rig.step(0.2)
    assert "NoProgressError" in rig.error


def test_a_detour_that_takes_longer_than_patience_is_progress():
    rig = Rig(two_doors(), patience=4)
    rig.drive(5)
    rig.step(0, two_doors(lower=False))
    rig.drive()
    assert (rig.state, rig.now > 15) == ("reached", True)


def test_so_is_a_far_longer_one_where_the_way_has_just_grown_a_little():
    rig = Rig(two_doors(), patience=4)
    rig.drive(5)
    rig.pose = (0.5, 1.8, 0)
    rig.step()
    rig.drive(2)
    rig.step(0, two_doors(lower=False))
    rig.drive()
    assert rig.state == "reached"


def test_a_passer_by_on_a_costmap_is_waited_for_too():
    rig = Rig(two_doors(), map_is_costmap=True, costmap_timeout=60)
    assert rig.step(0, two_doors(lower=False)) is None
    assert rig.wait(5.5).length > 8


def test_a_moved_waypoint_returns_when_its_place_is_free():
    rig = Rig(room((2.9, 2.1, 3.1, 2.3)), goal=None)
    assert rig.send((3, 2, 0), (5, 1, 0)).via_offsets[0] > 0.1
    assert rig.step(1, room()).via_offsets == (0,)
