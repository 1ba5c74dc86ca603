import math
import struct
from functools import reduce

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from astar_planner import GridMap, MapError
from astar_planner.ros.convert import cdr
from astar_planner.ros.convert.grids import grid_bytes, grid_from_bytes
from astar_planner.ros.convert.messages import yaw_of
from astar_planner.ros.convert.paths import path_bytes, plan_reply
from support.messages import grid_message
from support.planner_node import poses_of
from support.worlds import room

FRAMES = [*("f" * length for length in range(1, 10)), "Straße/map"]  # every padding


@pytest.mark.parametrize("count", [0, 1, 2, 50])
@pytest.mark.parametrize("frame", ["", *FRAMES])
def test_a_path_and_its_reply_decode_with_rclpy(count, frame):
    poses = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    header = Header(stamp=Time(sec=12, nanosec=34), frame_id=frame)
    decoded = deserialize_message(path_bytes(poses, header), Path)
    assert decoded.header == header
    assert all(each.header == Header(frame_id=frame) for each in decoded.poses)
    assert poses_of(decoded).reshape(-1, 3) == pytest.approx(poses)
    sent = serialize_message(plan_reply(poses, header))
    assert deserialize_message(sent, GetPlan.Response).plan == decoded


def test_an_unknown_release_of_rclpy_is_refused(monkeypatch):
    monkeypatch.setattr(cdr, "RCLPY_MAJOR_VERSIONS", range(1, 3))
    with pytest.raises(RuntimeError, match=r"rclpy \d+\.\d+\.\d+ is not supported"):
        cdr.check_rclpy_version()


@pytest.mark.parametrize("length", [1, 5, 1e-200, 1e200, -1])
def test_a_quaternion_may_have_any_length(length):
    rotation = Quaternion(z=length * math.sin(0.5), w=length * math.cos(0.5))
    assert yaw_of(rotation) == pytest.approx(1)


def test_a_zero_quaternion_means_no_rotation():
    assert yaw_of(Quaternion(w=0.0)) == 0


@pytest.mark.parametrize("frame", FRAMES)
def test_grids_agree_with_rclpy_both_ways(frame):
    cells = np.random.default_rng(len(frame)).integers(-1, 101, (3, len(frame)))
    grid = GridMap(cells, 0.05, (1, 2, 0.5))
    header = Header(stamp=Time(sec=12, nanosec=34), frame_id=frame)
    message = grid_message(grid, header)
    theirs = serialize_message(message)
    ours = deserialize_message(grid_bytes(grid, header), OccupancyGrid)
    assert ours == deserialize_message(theirs, OccupancyGrid)
    decoded, its_frame, *times = grid_from_bytes(theirs)
    assert (its_frame, decoded.resolution, times) == (frame, 0.05, [12 + 34e-9] * 2)
    assert decoded.origin == pytest.approx(grid.origin)
    assert np.array_equal(decoded.occupancy, cells)


def test_a_big_endian_grid():
    fields = 0, 0, 5, b"/map", 0, 0, 0.5, 2, 1, 3, 4, 0, 0, 0, 0, 1, 2, -1, 100
    grid, frame, *_ = grid_from_bytes(struct.pack(">4xiII5s3xiIfII7dI2b", *fields))
    assert frame == "map"
    assert grid.same_as(GridMap([[-1, 100]], 0.5, (3, 4, 0)))


def test_values_out_of_range_are_obstacles():
    data = grid_bytes(GridMap([[0] * 6]), Header(frame_id="map"))[:-6]
    data += struct.pack("6b", -128, -2, -1, 7, 101, 127)
    assert grid_from_bytes(data).grid.occupancy.tolist() == [[100, 100, -1, 7, 100, 100]]


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("header.frame_id", "", "frame_id is empty"),
        ("info.width", 7, "values"),
        ("info.width", 0, "empty"),
        ("info.height", 2**31, "past the limit"),
        ("info.resolution", 0.0, "resolution"),
        ("info.resolution", math.nan, "resolution"),
        ("info.origin.position.x", math.inf, "origin"),
        ("info.origin.orientation.z", math.nan, "origin"),
    ],
)
def test_a_defect_is_named(field, value, words):
    message = grid_message(room(), Header(frame_id="map"))
    *parents, name = field.split(".")
    setattr(reduce(getattr, parents, message), name, value)
    with pytest.raises(MapError, match=words):
        grid_from_bytes(serialize_message(message))


def test_a_grid_that_is_cut_anywhere_is_refused():
    data = grid_bytes(GridMap([[0, 100]]), Header(frame_id="map"))
    for size in range(len(data)):
        with pytest.raises(MapError, match=r"cut short|not plain CDR"):
            grid_from_bytes(data[:size])
