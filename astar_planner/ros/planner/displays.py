"""What the planner knows, for RViz. Each is made only while somebody subscribes."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.formats.rviz import view_of
from astar_planner.model.grid import GridMap
from astar_planner.model.path import Path
from astar_planner.replanning.goal import State
from astar_planner.replanning.sensing.snapshot import Scene, Snapshot
from astar_planner.replanning.supervisor import Decision
from astar_planner.ros.convert.grids import grid_bytes
from astar_planner.ros.convert.markers import (
    drive_markers,
    lane_markers,
    marker_array,
    zone_markers,
)
from astar_planner.ros.io.qos import LATCHED
from astar_planner.search.grid import sets_image

CLOSED, OPEN = 30, 98  # blue and red in RViz's costmap scale
COSTMAP_PERIOD = 0.25
REST_PER_WORK = 20  # so that a costmap that keeps changing takes a twentieth of the time
WITHOUT_A_PATH = State.BLOCKED, State.FAILED, State.CANCELLED


class Displays:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", 1)
        self._lanes = node.create_publisher(MarkerArray, "~/route_graph", LATCHED)
        self._zones = node.create_publisher(MarkerArray, "~/zones", LATCHED)
        self._drive = node.create_publisher(MarkerArray, "~/footprints", LATCHED)
        self._shown: dict[Any, object] = {}  # by publisher
        self._path: Path | None = None
        self._next_costmap = 0.0

    @property
    def shows_searches(self) -> bool:
        return bool(self._explored.get_subscription_count())

    def wants_costmap(self, snapshot: Snapshot) -> bool:
        is_due = time.monotonic() >= self._next_costmap
        return is_due and self._is_outdated(self._costmap, snapshot.scene)

    def show(self, decision: Decision, snapshot: Snapshot) -> None:
        self._path = decision.path
        has_stopped = any(status.state in WITHOUT_A_PATH for status in decision.statuses)
        if snapshot.scene and (decision.explorations or has_stopped) and self.shows_searches:
            grid = snapshot.scene.grid
            values = sets_image(grid.shape, decision.explorations, CLOSED, OPEN)
            sets = GridMap(values, grid.resolution, grid.origin)
            self._explored.publish(grid_bytes(sets, self._header(snapshot)))
        if (job := decision.costmap) is not None:
            self._shown[self._costmap] = job.scene
            self._next_costmap = time.monotonic() + max(COSTMAP_PERIOD, REST_PER_WORK * job.seconds)
            if job.future.exception() is None:
                self._costmap.publish(grid_bytes(job.future.result(), self._header(snapshot)))

    def refresh(self, snapshot: Snapshot) -> None:
        """The markers, which can wait until the path is out."""
        if (scene := snapshot.scene) is not None:
            draw = partial(self._draw, scene, self._header(snapshot))
            draw(self._lanes, lane_markers, scene.route_graph)
            draw(self._zones, zone_markers, scene.zones)
            draw(self._drive, partial(drive_markers, settings=scene.settings), self._path)

    def _draw(
        self,
        scene: Scene,
        header: Header,
        publisher: Any,
        markers_of: Callable[..., list[Marker]],
        subject: object,
    ) -> None:
        if self._is_outdated(publisher, subject):
            self._shown[publisher] = subject
            markers = markers_of(subject, pixel=view_of(scene.grid).pixel)
            publisher.publish(marker_array(markers, header))

    def _is_outdated(self, publisher: Any, subject: object) -> bool:
        is_new = subject is not self._shown.get(publisher)
        return is_new and bool(publisher.get_subscription_count())

    def _header(self, snapshot: Snapshot) -> Header:
        return Header(stamp=self._clock.now().to_msg(), frame_id=snapshot.frame)
