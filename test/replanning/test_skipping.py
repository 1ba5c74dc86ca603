"""`skip_blocked_waypoints`, and the place that a failure keeps."""

import pytest

from support.supervising import Rig
from support.worlds import room

TABLE = (2, 2, 4, 4)
TROLLEY = (2.6, 0.6, 3.4, 1.4)


def patrol(grid, *stops, **settings):
    rig = Rig(grid, goal=None, **{"skip_blocked_waypoints": True, **settings})
    rig.send(*stops)
    return rig


def skipped(rig):
    return [each.number for each in rig.supervisor.status.skipped]


def test_by_default_a_blocked_waypoint_fails_the_goal():
    rig = patrol(room(TABLE), (3, 3), (5, 1, 0), skip_blocked_waypoints=False)
    assert rig.state == "failed"
    assert rig.supervisor.status.error.place == pytest.approx((3, 3))


def test_the_others_are_visited_and_counted_down():
    rig = patrol(room(TABLE), (3, 3), (5, 1), (50, 1), (3, 2.8, 0), (5, 3), (1, 1, 0))
    assert skipped(rig) == [1, 3, 4]
    assert rig.supervisor.status.waypoint_numbers == [2, 5]
    rig.drive()
    assert rig.state == "reached"
    assert [status.waypoint_numbers for status in rig.statuses] == [[2, 5], [5], [], []]


def test_a_waypoint_that_is_blocked_on_the_way_keeps_its_number():
    rig = patrol(room(), (2, 1), (5, 1), (3, 3), (1, 3, 0))
    rig.drive(until=lambda: rig.pose[0] > 3)
    assert rig.step(0, room(TABLE)) is not None
    assert skipped(rig) == [3]
    assert rig.supervisor.status.waypoint_numbers == [2]


def test_the_goal_itself_is_never_skipped():
    rig = patrol(room(TABLE), (5, 1), (3, 3, 0))
    assert (rig.state, skipped(rig)) == ("failed", [])


def test_a_robot_that_is_shut_in_loses_no_waypoint():
    rig = patrol(room((2, 0, 2.2, 4)), (3, 1), (5, 1), (5, 3, 0))
    assert rig.state == "blocked"
    assert len(rig.step(0.1, room()).via_indices) == 2


@pytest.mark.parametrize(("seconds", "expected"), [(3, []), (6, [1])])
def test_a_live_obstacle_gets_detour_wait_to_leave(seconds, expected):
    rig = patrol(room(), (2.6, 1), (1, 3, 0), boxes=[TROLLEY], use_scan=True, goal_tolerance=0)
    rig.wait(seconds)
    rig.boxes = []
    assert rig.wait(1) is not None
    assert skipped(rig) == expected


def test_the_place_outlasts_the_wait():
    rig = patrol(room(), (2.6, 1, 0), boxes=[TROLLEY], use_scan=True, goal_tolerance=0)
    rig.wait(31)
    assert "gave up waiting" in rig.error
    assert rig.supervisor.status.error.place == pytest.approx((2.6, 1))
