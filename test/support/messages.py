"""Messages built with rclpy's own constructors."""

import array

from nav_msgs.msg import OccupancyGrid

from astar_planner.ros.convert.messages import fill_pose


def grid_message(grid, header):
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.height, message.info.width = grid.shape
    message.info.resolution = grid.resolution
    fill_pose(message.info.origin, grid.origin)
    message.data = array.array("b", grid.occupancy.tobytes())
    return message
