"""nav_msgs/OccupancyGrid, to and from its serialised bytes, which hold the cells as they are."""

import struct
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.errors import MapError
from astar_planner.model.grid import OCCUPIED, UNKNOWN, GridMap, check_size
from astar_planner.ros.convert.cdr import BIG_ENDIAN, LITTLE_ENDIAN, header_bytes, padded
from astar_planner.ros.convert.messages import to_pose

BYTE_ORDERS = {LITTLE_ENDIAN[:2]: "<", BIG_ENDIAN[:2]: ">"}
INFO = "iIfII"  # the load time, resolution, width and height
ORIGIN_AND_COUNT = "7dI"

Time = tuple[int, int]  # seconds and nanoseconds


class FramedGrid(NamedTuple):
    grid: GridMap
    frame: str


class _Fields(NamedTuple):
    frame: str
    times: tuple[Time, Time]
    resolution: float
    shape: tuple[int, int]
    origin: tuple[float, ...]
    values: NDArray[np.int8]


def grid_from_bytes(data: bytes) -> FramedGrid:
    """Values outside -1 to 100 count as obstacles. Any other defect is a MapError."""
    fields = _fields(data)
    if not fields.frame:
        raise MapError("its frame_id is empty: have the publisher set it, usually to 'map'")
    x, y, _, qx, qy, qz, qw = fields.origin
    pose = Pose(position=Point(x=x, y=y), orientation=Quaternion(x=qx, y=qy, z=qz, w=qw))
    try:
        origin = to_pose(pose, "the grid's origin")
    except ValueError as error:
        raise MapError(str(error)) from None
    # The field is a float32: its shortest decimal is the 0.05 that the publisher meant.
    resolution = float(str(np.float32(fields.resolution)))
    grid = GridMap(to_cells(fields.values, *fields.shape), resolution, origin)
    return FramedGrid(grid, fields.frame)


def times_of(data: bytes) -> tuple[Time, Time]:
    """The header's stamp, and `info.map_load_time`."""
    return _fields(data).times


def to_cells(values: NDArray[np.int8], rows: int, cols: int) -> NDArray[np.int8]:
    check_size(rows, cols)
    if len(values) != rows * cols:
        raise MapError(
            f"the grid is {cols} x {rows} cells but has {len(values)} values: fix its publisher"
        )
    cells = np.asarray(values).reshape(rows, cols)
    if cells.min() < UNKNOWN or cells.max() > OCCUPIED:
        return np.where((cells < UNKNOWN) | (cells > OCCUPIED), np.int8(OCCUPIED), cells)
    return cells


def grid_bytes(grid: GridMap, header: Header) -> bytes:
    """The serialised message. Its load time is the header's stamp."""
    (rows, cols), (x, y, yaw), stamp = grid.shape, grid.origin, header.stamp
    info = struct.pack(f"<{INFO}", stamp.sec, stamp.nanosec, grid.resolution, cols, rows)
    origin = x, y, 0, 0, 0, np.sin(yaw / 2), np.cos(yaw / 2)
    head = padded(padded(header_bytes(header), 4) + info, 8)
    head += struct.pack(f"<{ORIGIN_AND_COUNT}", *origin, rows * cols)
    return b"".join([LITTLE_ENDIAN, head, grid.occupancy.data])


def _fields(data: bytes) -> _Fields:
    order, body, end = BYTE_ORDERS.get(data[:2]), memoryview(data)[len(LITTLE_ENDIAN) :], 0
    if order is None:
        raise MapError(f"the grid is not plain CDR: it begins with {data[:2].hex()}")

    def read(layout: str, alignment: int) -> tuple:
        nonlocal end
        start = end + -end % alignment
        end = start + struct.calcsize(order + layout)
        return struct.unpack_from(order + layout, body, start)

    try:
        stamp, (name_size,) = read("iI", 4), read("I", 4)
        (name,) = read(f"{name_size}s", 1)
        seconds, nanoseconds, resolution, cols, rows = read(INFO, 4)
        *origin, count = read(ORIGIN_AND_COUNT, 8)
        values = np.frombuffer(body, np.int8, count, end)
    except (struct.error, ValueError):
        raise MapError(f"the grid is cut short, at {len(data):,} bytes") from None
    frame = name.rstrip(b"\0").decode(errors="replace").lstrip("/")
    times = stamp, (seconds, nanoseconds)
    return _Fields(frame, times, resolution, (rows, cols), tuple(origin), values)
