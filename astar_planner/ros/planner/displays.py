"""Topics for RViz. Those that take work are made only while somebody subscribes."""

import time

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from astar_planner.model.grid import GridMap
from astar_planner.model.path import Path
from astar_planner.model.zones import Zones
from astar_planner.replanning.planning_thread import Job
from astar_planner.replanning.snapshot import Scene, Snapshot
from astar_planner.ros.convert.grids import grid_bytes
from astar_planner.ros.convert.markers import body_markers, lane_markers, zone_markers
from astar_planner.ros.io.qos import LATCHED
from astar_planner.search.grid import Exploration, sets_image
from astar_planner.search.route_graph import RouteGraph

CLOSED, OPEN = 30, 98  # blue and red in RViz's costmap scale
COSTMAP_PERIOD = 0.25
REST_PER_WORK = 20  # so that a costmap that keeps changing takes a twentieth of the time


class Displays:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", 1)
        self._lanes = node.create_publisher(MarkerArray, "~/route_graph", LATCHED)
        self._zones = node.create_publisher(MarkerArray, "~/zones", LATCHED)
        self._shown_zones: Zones | None = None
        self._bodies = node.create_publisher(MarkerArray, "~/footprints", 1)
        self._shown_scene: Scene | None = None
        self._shown_graph: RouteGraph | None = None
        self._next_costmap = 0.0

    @property
    def shows_searches(self) -> bool:
        return bool(self._explored.get_subscription_count())

    def show_searches(self, explorations: list[Exploration], snapshot: Snapshot) -> None:
        if explorations and snapshot.scene:
            grid = snapshot.scene.grid
            values = sets_image(grid.shape, explorations, CLOSED, OPEN)
            sets = GridMap(values, grid.resolution, grid.origin)
            self._explored.publish(grid_bytes(sets, self._header(snapshot)))

    def show_path(self, path: Path | None, snapshot: Snapshot) -> None:
        if self._bodies.get_subscription_count():
            polygon = snapshot.settings.polygon
            self._bodies.publish(body_markers(polygon, path, self._header(snapshot)))

    def refresh(self, snapshot: Snapshot) -> None:
        if (scene := snapshot.scene) is None:
            return
        if scene.route_graph is not self._shown_graph and self._lanes.get_subscription_count():
            self._shown_graph = scene.route_graph
            self._lanes.publish(lane_markers(scene.route_graph, self._header(snapshot)))
        if scene.zones is not self._shown_zones and self._zones.get_subscription_count():
            self._shown_zones = scene.zones
            self._zones.publish(zone_markers(scene.zones, self._header(snapshot)))

    def wants_costmap(self, snapshot: Snapshot) -> bool:
        is_due = snapshot.scene is not self._shown_scene and time.monotonic() >= self._next_costmap
        return is_due and bool(self._costmap.get_subscription_count())

    def show_costmap(self, job: Job, snapshot: Snapshot) -> None:
        self._shown_scene = job.scene
        self._next_costmap = time.monotonic() + max(COSTMAP_PERIOD, REST_PER_WORK * job.seconds)
        if job.future.exception() is None:
            self._costmap.publish(grid_bytes(job.future.result(), self._header(snapshot)))

    def _header(self, snapshot: Snapshot) -> Header:
        return Header(stamp=self._clock.now().to_msg(), frame_id=snapshot.frame)
