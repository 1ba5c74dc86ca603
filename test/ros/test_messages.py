import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from astar_planner.ros.convert.messages import grid_message, to_grid_map, yaw_of
from astar_planner.ros.convert.paths import path_bytes, path_message
from support.planner_node import poses_of
from support.worlds import room


@pytest.mark.parametrize("count", [0, 1, 2, 50])
@pytest.mark.parametrize("frame", [*("f" * length for length in range(10)), "Straße/map"])
def test_both_fast_forms_of_a_path_decode_with_rclpy(count, frame):
    poses = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    header = Header(stamp=Time(sec=12, nanosec=34), frame_id=frame)
    decoded = deserialize_message(path_bytes(poses, header), Path)
    assert decoded.header == header
    assert all(each.header == Header(frame_id=frame) for each in decoded.poses)
    assert poses_of(decoded).reshape(-1, 3) == pytest.approx(poses)
    assert deserialize_message(serialize_message(path_message(poses, header)), Path) == decoded


@pytest.mark.parametrize("length", [1, 5, 1e-200, 1e200, -1])
def test_a_quaternion_may_have_any_length(length):
    rotation = Quaternion(z=length * math.sin(0.5), w=length * math.cos(0.5))
    assert yaw_of(rotation) == pytest.approx(1)


def test_a_zero_quaternion_means_no_rotation():
    assert yaw_of(Quaternion(w=0.0)) == 0


def test_a_grid_keeps_its_geometry_through_a_float32():
    grid = room((1, 1, 2, 2), resolution=0.05, origin=(1, 2, 0))
    sent = serialize_message(grid_message(grid, Header()))
    assert to_grid_map(deserialize_message(sent, type(grid_message(grid, Header())))).same_as(grid)
