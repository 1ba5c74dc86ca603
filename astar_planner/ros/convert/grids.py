"""nav_msgs/OccupancyGrid, to and from its serialised bytes, which hold the cells as they are."""

import math
import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.errors import MapError
from astar_planner.model.grid import OCCUPIED, UNKNOWN_OCCUPANCY, GridMap, check_size
from astar_planner.ros.convert.cdr import LITTLE_ENDIAN, Reader, header_bytes, padded
from astar_planner.ros.convert.messages import read_pose


class GridMessage(NamedTuple):
    grid: GridMap
    frame: str
    stamp: float
    load_time: float


def grid_from_bytes(data: bytes) -> GridMessage:
    """Values outside -1 to 100 count as obstacles. Any other defect is a MapError."""
    try:
        reader = Reader(data, "the grid")
        stamp = reader.time()
        frame = reader.frame()
        load_time = reader.time()
        resolution, cols, rows = reader.fields("fII")
        origin = read_pose(reader, "the grid's origin")
        values = np.frombuffer(reader.raw(*reader.fields("I")), np.int8)
    except ValueError as error:
        raise MapError(str(error)) from None
    if not frame:
        raise MapError("its frame_id is empty: have the publisher set it, usually to 'map'")
    # The field is a float32: its shortest decimal is the 0.05 that the publisher meant.
    resolution = float(str(np.float32(resolution)))
    grid = GridMap(to_cells(values, rows, cols), resolution, origin)
    return GridMessage(grid, frame, stamp, load_time)


def to_cells(values: NDArray[np.int8], rows: int, cols: int) -> NDArray[np.int8]:
    check_size(rows, cols)
    if len(values) != rows * cols:
        raise MapError(
            f"the grid is {cols} x {rows} cells but has {len(values)} values: fix its publisher"
        )
    cells = np.asarray(values).reshape(rows, cols)
    if cells.min() < UNKNOWN_OCCUPANCY or cells.max() > OCCUPIED:
        return np.where((cells < UNKNOWN_OCCUPANCY) | (cells > OCCUPIED), np.int8(OCCUPIED), cells)
    return cells


def grid_bytes(grid: GridMap, header: Header) -> bytes:
    """The serialised message. Its load time is the header's stamp."""
    rows, cols = grid.shape
    x, y, yaw = grid.origin
    stamp = header.stamp
    info = struct.pack("<iIfII", stamp.sec, stamp.nanosec, grid.resolution, cols, rows)
    origin = x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)
    head = padded(padded(header_bytes(header), 4) + info, 8)
    head += struct.pack("<7dI", *origin, rows * cols)
    return b"".join([LITTLE_ENDIAN, head, grid.occupancy.data])
