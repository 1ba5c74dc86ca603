import numpy as np
import pytest

from astar_planner.replanning.scan_marks import Scan, ScanMarks
from support.worlds import room

GRID = room((5, 0, 6, 4))


def absorb(marks, ranges, now=0.0, increment=0.1, yaw=0.0):
    scan = Scan((1.01, 2.01, yaw), 0.0, increment, 0.1, 8.0, np.float32(ranges))
    marks.absorb(scan, GRID, 65, now)
    return marks.points


@pytest.mark.parametrize("increment", [np.pi / 2, -np.pi / 2])
def test_hits_are_placed_by_the_sensors_pose_and_cleared_by_their_beam(increment):
    marks = ScanMarks()
    points = absorb(marks, [np.nan, 1], increment=increment, yaw=-increment)
    assert points == pytest.approx(np.array([[2.01, 2.01]]))
    assert len(absorb(marks, [np.inf, np.nan], increment=increment, yaw=-increment)) == 1
    assert len(absorb(marks, [np.nan, np.inf], increment=increment, yaw=-increment)) == 0


@pytest.mark.parametrize(
    ("reading", "marks_left"),
    [(np.inf, 0), (8.0, 0), (4.0, 0), (np.nan, 1), (-np.inf, 1), (0.0, 1), (0.05, 1), (9.0, 1)],
)
def test_readings_follow_rep_117(reading, marks_left):
    marks = ScanMarks()
    absorb(marks, [2.0])
    assert len(absorb(marks, [reading])) == marks_left


def test_a_nearer_hit_does_not_clear_what_it_hides():
    marks = ScanMarks()
    absorb(marks, [2.0])
    assert len(absorb(marks, [1.0])) == 2


def test_the_maps_own_walls_and_hits_off_the_map_make_no_marks():
    assert len(absorb(ScanMarks(), [3.97, 5.0], increment=np.pi / 2)) == 0


def test_marks_expire_unless_they_are_seen_again():
    marks = ScanMarks()
    absorb(marks, [2.0, 2.0], now=0)
    absorb(marks, [2.0, np.nan], now=5)
    for now, left in ((10, 2), (11, 1)):
        marks.expire(now, persistence=10)
        assert len(marks.points) == left


@pytest.mark.parametrize("next_goal", [None, "another"])
def test_a_mark_that_comes_back_lasts_as_long_as_the_goal(next_goal):
    marks = ScanMarks()
    for now, left in ((0, 0), (20, 1)):
        absorb(marks, [2.0], now=now)
        marks.expire(now + 11, 10, "a goal")
        assert len(marks.points) == left
    marks.expire(42, 10, next_goal)
    assert len(marks.points) == 0


def test_a_broken_scan_is_refused_and_an_empty_one_ignored():
    with pytest.raises(ValueError, match="angles"):
        absorb(ScanMarks(), [1.0], increment=np.nan)
    assert len(absorb(ScanMarks(), [])) == 0
