"""PointCloud2, read in place from its bytes.

sensor_msgs_py needs the message as an object, which copies it, and it ignores padding after a row.
"""

from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import PointField

from astar_planner.model.arrays import Array
from astar_planner.ros.convert.cdr import Reader

FLOATS = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}


class CloudMessage(NamedTuple):
    stamp: float
    frame: str
    points: Array  # [row, col], with the fields x, y and z


def cloud_from_bytes(data: bytes) -> CloudMessage:
    """ValueError if it is malformed."""
    reader = Reader(data, "the cloud")
    stamp = reader.time()
    frame = reader.frame()
    rows, cols, field_count = reader.fields("3I")
    offsets, formats = {}, {}
    for _ in range(field_count):
        name = reader.frame()
        offsets[name], datatype, _count = reader.fields("IB3xI")
        formats[name] = FLOATS.get(datatype)
    is_big_endian, point_step, row_step, size = reader.fields("?3x3I")
    if not rows * cols:
        return CloudMessage(stamp, frame, np.empty((1, 0), [(name, "f4") for name in "xyz"]))
    if not all(formats.get(name) for name in "xyz"):
        raise ValueError("the cloud needs the fields x, y and z, as floats")
    order = ">" if is_big_endian else "<"
    layout: Any = {
        "names": list("xyz"),
        "formats": [f"{order}{formats[name]}" for name in "xyz"],
        "offsets": [offsets[name] for name in "xyz"],
        "itemsize": point_step,
    }
    strides = max(row_step, cols * point_step), point_step
    try:
        points: Array = np.ndarray((rows, cols), layout, reader.raw(size), strides=strides)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f"the cloud's {size:,} bytes do not hold {cols} x {rows} points with those fields"
        ) from None
    return CloudMessage(stamp, frame, points)
