"""Latches a map file on `map`, and serves it as Nav2's map server does."""

import os
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from ament_index_python.packages import get_package_share_directory
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetMap
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from std_msgs.msg import Header

from astar_planner.formats.maps import load_map
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN_OCCUPANCY
from astar_planner.options import Checked, option
from astar_planner.ros.convert.cdr import from_bytes
from astar_planner.ros.convert.grids import grid_bytes
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.qos import LATCHED
from astar_planner.ros.io.running import forward_library_warnings, run_node

try:
    from nav2_msgs.srv import LoadMap
except ImportError:
    LoadMap = None


@dataclass(frozen=True, kw_only=True)
class MapServerSettings(Checked):
    yaml_filename: str = option("", "The map file: ROS map YAML, or a MovingAI .map.")
    frame_id: str = option("map", "The frame that the map is published in.")


class MapServerNode(Node):
    def __init__(self) -> None:
        super().__init__("map_server")
        forward_library_warnings(self)
        self._publisher = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._load_time_ns = -1
        self._settings = Parameters(self, MapServerSettings, on_change=self._publish)
        self._publish(self._settings.values)
        self.create_service(GetMap, "~/map", lambda *_: from_bytes(GetMap.Response, self._message))
        if LoadMap is not None:
            self.create_service(LoadMap, "~/load_map", self._load_map)

    def _load_map(self, request: Any, response: Any) -> Any:
        file = ""
        try:
            file = _file_of(request.map_url)
            if file == self._settings.values.yaml_filename:
                self._publish(self._settings.values)  # it may have been edited
            else:
                (outcome,) = self.set_parameters([Parameter("yaml_filename", value=file)])
                if not outcome.successful:
                    raise ValueError(outcome.reason)
        except ValueError as error:
            self.get_logger().error(f"Keeping the old map: {error}")
            if not os.path.isfile(file):
                response.result = response.RESULT_MAP_DOES_NOT_EXIST
            elif ": image " in str(error):
                response.result = response.RESULT_INVALID_MAP_DATA
            else:
                response.result = response.RESULT_INVALID_MAP_METADATA
            return response
        return from_bytes(type(response), self._message + bytes([response.RESULT_SUCCESS]))

    def _publish(self, settings: MapServerSettings) -> None:
        if not settings.yaml_filename:
            raise ValueError("no map file: pass --ros-args -p yaml_filename:=office.yaml")
        grid = load_map(settings.yaml_filename)
        # The planner tells floors apart by this time, so it changes even if the clock is paused.
        self._load_time_ns = max(self.get_clock().now().nanoseconds, self._load_time_ns + 1)
        stamp = Time(nanoseconds=self._load_time_ns).to_msg()
        self._message = grid_bytes(grid, Header(stamp=stamp, frame_id=settings.frame_id))
        self._publisher.publish(self._message)
        if grid.origin[2]:
            self.get_logger().warning(
                f"The origin's yaw is {grid.origin[2]:g}. The planner honours it, but AMCL and "
                "Nav2's costmaps ignore it: with them, rotate the image and set the yaw to 0",
                once=True,
            )
        free, occupied, unknown = (
            np.count_nonzero(grid.occupancy == value)
            for value in (FREE, OCCUPIED, UNKNOWN_OCCUPANCY)
        )
        self.get_logger().info(
            f"Published {grid}: {free} free, {occupied} occupied, {unknown} unknown"
        )


def _file_of(url: str) -> str:
    if not url.startswith("package://"):
        return os.path.expanduser(url.removeprefix("file://"))
    package, _, inside = url.removeprefix("package://").partition("/")
    try:
        return os.path.join(get_package_share_directory(package), inside)
    except KeyError:
        raise ValueError(f"{url}: the package {package!r} is not installed") from None


def main() -> int:
    return run_node(MapServerNode)


if __name__ == "__main__":
    sys.exit(main())
