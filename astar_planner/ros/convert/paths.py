"""nav_msgs/Path, built without the constructors that would cost more than the search."""

import struct
from functools import cache
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import Path
from numpy.typing import NDArray
from std_msgs.msg import Header

NO_POSES = np.empty((0, 3))
LITTLE_ENDIAN_CDR = b"\0\1\0\0"
POSE_FIELDS = 7  # x, y, z and a quaternion


def path_bytes(poses: NDArray[np.float64], header: Header) -> bytes:
    """The serialised message. Each pose has the frame, and a zero stamp, which means "latest"."""
    frame = header.frame_id.encode() + b"\0"
    pose_header = struct.pack(f"<8xI{len(frame)}s", len(frame), frame)
    head = struct.pack("<iI", header.stamp.sec, header.stamp.nanosec) + pose_header[8:]
    head = _padded(head, 4) + struct.pack("<I", len(poses))
    if not len(poses):
        return LITTLE_ENDIAN_CDR + head
    # Doubles align to 8 bytes, so only the padding of the first pose's header differs.
    head, pose_header = _padded(head + pose_header, 8), _padded(pose_header, 8)
    header_words = len(pose_header) // 8
    words = np.zeros((len(poses), header_words + POSE_FIELDS), "<f8")
    words.view("<u8")[:, :header_words] = np.frombuffer(pose_header, "<u8")
    fields = words[:, header_words:]
    fields[:, :2] = poses[:, :2]
    fields[:, 5], fields[:, 6] = _half_turns(poses)
    return b"".join([LITTLE_ENDIAN_CDR, head, words.ravel()[header_words:].data])


def path_message(poses: NDArray[np.float64], header: Header) -> Path:
    """The same as objects, for services and actions, which cannot send bytes.

    It fills the slots behind the messages' properties, and poses share what they can.
    """
    pose_header, new = Header(frame_id=header.frame_id), object.__new__

    @cache
    def orientation(z: float, w: float) -> Any:
        rotation = new(Quaternion)
        rotation._x, rotation._y, rotation._z, rotation._w = 0.0, 0.0, z, w
        return rotation

    message = Path(header=header)
    for x, y, z, w in np.column_stack([poses[:, :2], *_half_turns(poses)]).tolist():
        position, pose, stamped = new(Point), new(Pose), new(PoseStamped)
        position._x, position._y, position._z = x, y, 0.0
        pose._position, pose._orientation = position, orientation(z, w)
        stamped._header, stamped._pose = pose_header, pose
        message.poses.append(stamped)
    return message


def _half_turns(poses: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    half_yaws = poses[:, 2] / 2
    return np.sin(half_yaws), np.cos(half_yaws)


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
