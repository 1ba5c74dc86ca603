"""Messages built with rclpy's own constructors."""

import array

import numpy as np
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from astar_planner.ros.convert.messages import fill_pose


def grid_message(grid, header):
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.height, message.info.width = grid.shape
    message.info.resolution = grid.resolution
    fill_pose(message.info.origin, grid.origin)
    message.data = array.array("b", grid.occupancy.tobytes())
    return message


def cloud_message(points, header=None, kind="<f4", row_padding=0):
    """With a colour first, the axes out of order, and padding after each point."""
    offsets = {"z": 8, "x": 16, "y": 24}
    layout = {"names": [*offsets], "formats": [kind] * 3, "offsets": [*offsets.values()]}
    packed = np.zeros(points.shape, {**layout, "itemsize": 36})
    fields = [PointField(name="rgb", offset=0, datatype=PointField.UINT32, count=1)]
    datatype = PointField.FLOAT32 if kind.endswith("4") else PointField.FLOAT64
    for name, offset in offsets.items():
        packed[name] = points[name]
        fields.append(PointField(name=name, offset=offset, datatype=datatype, count=1))
    rows = np.pad(packed.view(np.uint8), ((0, 0), (0, row_padding)))
    return PointCloud2(
        header=header or Header(frame_id="/lens"),
        height=points.shape[0],
        width=points.shape[1],
        fields=fields,
        is_bigendian=kind[0] == ">",
        point_step=36,
        row_step=rows.shape[1],
        data=array.array("B", rows.tobytes()),
    )
