import numpy as np
import pytest

from astar_planner import Planner
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.scan_marks import ScanMarks
from support.supervising import scan_of
from support.worlds import room

GRID, SETTINGS = room((5, 0, 6, 4)), NodeSettings()


def absorb(marks, ranges, seconds=0.0, increment=0.1, yaw=0.0, x=1.01):
    """One more beam, with no return, makes the scan usable."""
    pose = x, 2.01, yaw
    scan = Scan(pose, pose, 0.0, increment, 0.1, 8.0, np.array([*ranges, np.inf]))
    marks.absorb(scan, GRID, SETTINGS, seconds)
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
    assert len(absorb(ScanMarks(), [3.975, 5.0], increment=np.pi / 2)) == 0


def test_a_thing_that_sticks_out_of_a_wall_by_less_than_a_coarse_cell_is_marked():
    grid, marks = room((3, 0, 3.1, 1.5), (3, 2.4, 3.1, 4), resolution=0.1), ScanMarks()
    marks.absorb(scan_of([(3, 1.5, 3.1, 1.565)], (2, 2, 0)), grid, SETTINGS, 0)
    planner = Planner(grid, NodeSettings(inflation_radius=0).for_planner())
    planner.update_obstacles(marks.points)
    x, y, _ = planner.plan((2, 1), (4, 1)).poses.T
    assert y[(x >= 3) & (x <= 3.1)].min() >= 1.565 + 0.22


@pytest.mark.parametrize(
    ("view", "expires"),
    [
        ({"ranges": [1.0]}, True),  # behind something nearer
        ({"ranges": [2.0]}, False),
        ({"ranges": [np.nan]}, False),
        ({"ranges": [-np.inf]}, False),
        ({"ranges": [np.nan], "yaw": 2.0, "x": 0.5}, True),  # out of view
        ({"ranges": [np.nan], "yaw": 2.0, "x": 2.0}, False),  # and near enough to back into
    ],
)
def test_a_mark_expires_only_where_the_robot_would_see_it_again_in_time(view, expires):
    marks = ScanMarks()
    mark = absorb(marks, [2.0]).tolist()[0]
    assert mark in absorb(marks, seconds=10, **view).tolist()
    assert (mark not in absorb(marks, seconds=1, **view).tolist()) == expires


def test_a_mark_that_comes_back_lasts_as_long_as_the_goal():
    marks = ScanMarks()
    for left in (1, 2):
        absorb(marks, [2.0])
        assert len(absorb(marks, [1.0], seconds=11)) == left
    marks.forget_returns()
    assert len(absorb(marks, [1.0], seconds=11)) == 1


def test_a_mark_that_the_robot_stands_on_is_dropped():
    marks = ScanMarks()
    absorb(marks, [2.0])
    assert len(absorb(marks, [np.nan], x=3.0)) == 0


def test_a_broken_scan_is_refused():
    with pytest.raises(ValueError, match="angles"):
        absorb(ScanMarks(), [1.0], increment=np.nan)


def test_a_lone_hit_just_off_a_wall_is_noise_and_two_together_are_not():
    assert len(absorb(ScanMarks(), [3.99, 3.955, 3.99], increment=0.001)) == 0
    assert len(absorb(ScanMarks(), [3.99, 3.955, 3.955, 3.99], increment=0.001)) == 1
