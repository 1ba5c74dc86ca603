"""Latches a map file on `map`."""

import sys
from dataclasses import dataclass

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.formats.maps import load_map
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN
from astar_planner.options import Checked, option
from astar_planner.ros.convert.messages import grid_message
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.qos import LATCHED
from astar_planner.ros.io.running import forward_library_warnings, run_node


@dataclass(frozen=True, kw_only=True)
class MapServerSettings(Checked):
    yaml_filename: str = option("", "The map file: ROS map YAML, or a MovingAI .map.")
    frame_id: str = option("map", "The frame that the map is published in.")


class MapServerNode(Node):
    def __init__(self) -> None:
        super().__init__("map_server")
        forward_library_warnings(self)
        self._publisher = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._publish(Parameters(self, MapServerSettings, on_change=self._publish).values)

    def _publish(self, settings: MapServerSettings) -> None:
        if not settings.yaml_filename:
            raise ValueError("no map file: pass --ros-args -p yaml_filename:=office.yaml")
        grid = load_map(settings.yaml_filename)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=settings.frame_id)
        self._publisher.publish(grid_message(grid, header))
        free, occupied, unknown = (
            np.count_nonzero(grid.occupancy == value) for value in (FREE, OCCUPIED, UNKNOWN)
        )
        self.get_logger().info(
            f"Published {grid}: {free} free, {occupied} occupied, {unknown} unknown"
        )


def main() -> int:
    return run_node(MapServerNode)


if __name__ == "__main__":
    sys.exit(main())
