"""Conversions between ROS messages and the core's types."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import Quaternion, Transform
from std_msgs.msg import Header

from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose, coordinates
from astar_planner.ros.convert.cdr import Reader


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def frame_of(header: Header) -> str:
    """The frame's name, without the leading slash that ROS 1 bridges leave on it."""
    return header.frame_id.lstrip("/")


def yaw_of(rotation: Quaternion) -> float:
    """The heading of a quaternion of any length. All zeros, as in an unset field, give 0."""
    return _yaw(rotation.x, rotation.y, rotation.z, rotation.w)


def _yaw(*parts: float) -> float:
    length = math.hypot(*parts) or 1.0
    x, y, z, w = (part / length for part in parts)
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def matrix_of(transform: Transform) -> Array:
    """4 x 4, for a quaternion of unit length, as TF gives."""
    shift, turn = transform.translation, transform.rotation
    cross = np.array([[0, -turn.z, turn.y], [turn.z, 0, -turn.x], [-turn.y, turn.x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (turn.w * cross + cross @ cross)
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


def to_pose(message: PoseMessage, name: str = "the pose") -> Pose:
    """ValueError, which mentions `name`, if the pose is not finite."""
    position = message.position
    x, y, yaw = coordinates(name, (position.x, position.y, yaw_of(message.orientation)))
    return x, y, yaw


def read_pose(reader: Reader, name: str) -> Pose:
    """As `to_pose`, from a serialised message."""
    x, y, _, *rotation = reader.fields("7d", alignment=8)
    x, y, yaw = coordinates(name, (x, y, _yaw(*rotation)))
    return x, y, yaw


def fill_pose(message: PoseMessage, pose: Pose) -> None:
    x, y, yaw = pose
    # rclpy sends anything but a Python float in these fields as garbage.
    message.position.x = float(x)
    message.position.y = float(y)
    message.orientation.z = math.sin(yaw / 2)
    message.orientation.w = math.cos(yaw / 2)
