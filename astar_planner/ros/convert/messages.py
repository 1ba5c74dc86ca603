"""Conversions between ROS messages and the core's types."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.errors import MapError
from astar_planner.model.geometry import Pose, coordinates
from astar_planner.model.grid import GridMap, check_size


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def frame_of(header: Header) -> str:
    """The frame's name, without the leading slash that ROS 1 bridges leave on it."""
    return header.frame_id.lstrip("/")


def yaw_of(rotation: Quaternion) -> float:
    """The heading of a quaternion of any length. All zeros, as in an unset field, give 0."""
    parts = rotation.x, rotation.y, rotation.z, rotation.w
    length = math.hypot(*parts) or 1.0
    x, y, z, w = (part / length for part in parts)
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def to_pose(message: PoseMessage, name: str = "the pose") -> Pose:
    """ValueError, which mentions `name`, if the pose is not finite."""
    position = message.position
    x, y, yaw = coordinates(name, (position.x, position.y, yaw_of(message.orientation)))
    return x, y, yaw


def fill_pose(message: PoseMessage, pose: Pose) -> None:
    x, y, yaw = pose
    # rclpy sends anything but a Python float in these fields as garbage.
    message.position.x, message.position.y = float(x), float(y)
    message.orientation.z, message.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)


def to_cells(data: array.array, rows: int, cols: int) -> NDArray[np.int8]:
    check_size(rows, cols)
    if len(data) != rows * cols:
        raise MapError(
            f"the grid is {cols} x {rows} cells but has {len(data)} values: fix its publisher"
        )
    return np.frombuffer(data, np.int8).reshape(rows, cols)


def to_grid_map(message: OccupancyGrid) -> GridMap:
    info = message.info
    # The field is a float32: its shortest decimal is the 0.05 that the publisher meant.
    resolution = float(str(np.float32(info.resolution)))
    cells = to_cells(message.data, info.height, info.width)
    return GridMap(cells, resolution, to_pose(info.origin, "the grid's origin"))


def grid_message(grid: GridMap, header: Header) -> OccupancyGrid:
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.height, message.info.width = grid.shape
    message.info.resolution = grid.resolution
    fill_pose(message.info.origin, grid.origin)
    message.data = array.array("b", grid.occupancy.tobytes())
    return message
