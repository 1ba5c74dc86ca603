"""nav_msgs/Path and the replies that hold one, built as bytes."""

import struct
from typing import Any

import numpy as np
from nav_msgs.srv import GetPlan
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from astar_planner.ros.convert.cdr import LITTLE_ENDIAN, from_bytes, header_bytes, padded

NO_POSES = np.empty((0, 3))
POSE_FIELDS = 7  # x, y, z and a quaternion
# In bytes
STAMP_SIZE = 8
STATUS_SIZE = 4
BLANK_PATH_SIZE = 20


def path_bytes(poses: NDArray[np.float64], header: Header, after: bytes = b"") -> bytes:
    """The serialised message. Each pose has the frame, and a zero stamp, which means "latest".

    `after` is the fields that precede the path in a larger message.
    """
    head = header_bytes(header)
    pose_header = bytes(STAMP_SIZE) + head[STAMP_SIZE:]
    head = padded(after + head, 4) + struct.pack("<I", len(poses))
    if not len(poses):
        return LITTLE_ENDIAN + head
    # Doubles align to 8 bytes, so only the padding of the first pose's header differs.
    head = padded(head + pose_header, 8)
    pose_header = padded(pose_header, 8)
    header_words = len(pose_header) // 8
    words = np.zeros((len(poses), header_words + POSE_FIELDS), "<f8")
    words.view("<u8")[:, :header_words] = np.frombuffer(pose_header, "<u8")
    fields = words[:, header_words:]
    half_yaws = poses[:, 2] / 2
    fields[:, :2] = poses[:, :2]
    fields[:, 5] = np.sin(half_yaws)  # the quaternion's z
    fields[:, 6] = np.cos(half_yaws)  # and its w
    return b"".join([LITTLE_ENDIAN, head, words.ravel()[header_words:].data])


def plan_reply(poses: NDArray[np.float64], header: Header) -> GetPlan.Response:
    return from_bytes(GetPlan.Response, path_bytes(poses, header))


def action_reply(reply: Any, poses: NDArray[np.float64], header: Header) -> Any:
    """An action's GetResult `reply`, with the blank path that opens its result filled in."""
    fields = serialize_message(reply)[len(LITTLE_ENDIAN) :]
    # A path ends on a multiple of 4 bytes, and no later field of Nav2's needs more.
    status = fields[:STATUS_SIZE]
    rest = fields[STATUS_SIZE + BLANK_PATH_SIZE :]
    return from_bytes(type(reply), path_bytes(poses, header, after=status) + rest)
