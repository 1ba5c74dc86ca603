"""Topics for RViz: `~/costmap`, `~/explored` and `~/route_graph`."""

import time

import numpy as np
from geometry_msgs.msg import Point
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.model.grid import GridMap
from astar_planner.planning.planner import Planner
from astar_planner.ros.convert.messages import grid_message
from astar_planner.ros.io.qos import LATCHED
from astar_planner.search.grid import Exploration, Observer
from astar_planner.search.route_graph import RouteGraph

CLOSED, OPEN = 30, 98  # blue and red in RViz's costmap scale
COSTMAP_PERIOD = 0.25
REST_PER_WORK = 20  # so that a costmap that keeps changing takes a twentieth of the time
MOST_LANES_SHOWN = 20_000
ARROWHEAD = 0.2


class Displays:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", 1)
        self._lanes = node.create_publisher(MarkerArray, "~/route_graph", LATCHED)
        self._explorations: list[Exploration] = []
        self._shown_costs: object = None
        self._shown_graph: RouteGraph | None = None
        self._next_costmap = 0.0

    def observer(self) -> Observer | None:
        """For the next plan. None, which costs nothing, unless somebody is looking."""
        self._explorations.clear()
        return self._explorations.append if self._explored.get_subscription_count() else None

    def refresh(self, planner: Planner, frame: str) -> None:
        if self._explorations:
            self._explored.publish(grid_message(self._search(planner.grid), self._header(frame)))
            self._explorations.clear()
        if planner.route_graph is not self._shown_graph:
            self._shown_graph = planner.route_graph
            self._lanes.publish(_markers(planner.route_graph, self._header(frame)))
        costs, began = (id(planner), planner.revision), time.monotonic()
        if costs != self._shown_costs and began >= self._next_costmap:
            self._costmap.publish(grid_message(planner.costmap(), self._header(frame)))
            rest = max(COSTMAP_PERIOD, REST_PER_WORK * (time.monotonic() - began))
            self._shown_costs, self._next_costmap = costs, began + rest

    def _search(self, grid: GridMap) -> GridMap:
        values = np.zeros(grid.shape, np.int8)
        for each in self._explorations:
            inside = (each.cells < grid.shape).all(axis=1)  # the map may have shrunk since
            values[tuple(each.cells[inside].T)] = np.where(each.is_open[inside], OPEN, CLOSED)
        return GridMap(values, grid.resolution, grid.origin)

    def _header(self, frame: str) -> Header:
        return Header(stamp=self._clock.now().to_msg(), frame_id=frame)


def _markers(graph: RouteGraph | None, header: Header) -> MarkerArray:
    if graph is None or graph.points is None:
        return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])
    tails, heads = (
        graph.points[ends[:MOST_LANES_SHOWN]] for ends in (graph.sources, graph.targets)
    )
    along = (heads - tails) / np.hypot(*(heads - tails).T).clip(1e-9)[:, None] * ARROWHEAD
    across, tips = along[:, ::-1] * (0.5, -0.5), 0.4 * tails + 0.6 * heads
    lines = np.stack([tails, heads, tips, tips - along + across, tips, tips - along - across], 1)

    def marker(name: str, kind: int, size: float, points: np.ndarray) -> Marker:
        shown = Marker(header=header, ns=name, type=kind, color=ColorRGBA(g=0.6, b=0.5, a=1.0))
        shown.scale.x = shown.scale.y = shown.scale.z = size
        shown.points = [Point(x=x, y=y) for x, y in points.reshape(-1, 2).tolist()]
        return shown

    nodes = marker("nodes", Marker.SPHERE_LIST, 0.15, graph.points[:MOST_LANES_SHOWN])
    return MarkerArray(markers=[marker("lanes", Marker.LINE_LIST, 0.03, lines), nodes])
