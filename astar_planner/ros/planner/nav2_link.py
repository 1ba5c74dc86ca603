"""Asks the running Nav2 what the robot is, and keeps our settings in step with it."""

import math
import sys
import time
from collections import deque
from contextlib import suppress
from functools import partial

import numpy as np
from geometry_msgs.msg import Polygon, PolygonStamped
from rcl_interfaces.msg import ParameterEvent
from rclpy.node import Node, NodeNameNonExistentError
from rclpy.parameter import Parameter

from astar_planner.errors import InputError, TransformError
from astar_planner.footprint import Points
from astar_planner.formats import nav2_robot
from astar_planner.formats.nav2_parameters import COSTMAP, LEAST_TIMEOUTS
from astar_planner.model.geometry import compose
from astar_planner.model.grid import GridMap
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.clears import shows_walls
from astar_planner.replanning.sensing.feeds import GridFeed
from astar_planner.ros.convert.messages import seconds
from astar_planner.ros.convert.nav2_fields import CLEAR_SERVICES, ENTIRE_CLEAR
from astar_planner.ros.io.grid_listener import GridListener
from astar_planner.ros.io.parameters import Parameters, RemoteParameters
from astar_planner.ros.io.qos import NEWEST_READING
from astar_planner.ros.io.spinner import Spinner, steady_timer
from astar_planner.ros.planner.loop import Loop

COSTMAP_TOPIC = "/global_costmap/costmap"
TICK = 0.2  # seconds; less follows Nav2 sooner, and costs more while nothing changes
DISCOVERY_TIME = 5.0  # seconds after which a Nav2 that shows no controller is taken to have none


class Nav2Link:
    """Until it knows the robot and the static map, the planner's inputs have a fault."""

    def __init__(self, node: Node, loop: Loop, parameters: Parameters[NodeSettings]) -> None:
        self._node = node
        self._loop = loop
        self._parameters = parameters
        self._inputs = loop.listeners.inputs
        root = self._inputs.map.topic.removesuffix(COSTMAP_TOPIC)
        self._topics = f"{root}/global_costmap"
        names = COSTMAP, "planner_server", "controller_server", "bt_navigator"
        self._remotes = [RemoteParameters(node, f"{root}/{n}", nav2_robot.WANTED) for n in names]
        self._costmap, self._planner, self._controller, self._navigator = self._remotes
        self._planner_id = ""
        self._active_since = math.inf
        self._footprints: deque[PolygonStamped] = deque(maxlen=5)  # TF may lag behind them
        self._outline: Points | None = None
        self._ordered: Polygon | None = None
        self._map_name: str | None = "map"
        self._static: GridFeed | None = None
        self._description = ""
        # Our own node's `map` is remapped to the costmap, so another must hear the static map.
        self._plain = Node(
            "_static_map", namespace=node.get_namespace(), use_global_arguments=False
        )
        self._spinner = Spinner(self._plain, lambda _, error: node.get_logger().error(repr(error)))
        self._clear = None
        if CLEAR_SERVICES:
            entire = f"{self._topics}/{ENTIRE_CLEAR}"
            self._clear = node.create_client(CLEAR_SERVICES[ENTIRE_CLEAR], entire)
        self._inputs.map.vouch = self._vouch
        self._inputs.fault = InputError("Nav2 has not said yet what the robot is")
        listen = partial(node.create_subscription, qos_profile=NEWEST_READING)
        listen(PolygonStamped, f"{self._topics}/published_footprint", self._on_footprint)
        listen(Polygon, f"{self._topics}/footprint", self._on_order)
        listen(ParameterEvent, "/parameter_events", self._on_event, qos_profile=1000)
        steady_timer(node, TICK, self._tick)

    @property
    def is_current(self) -> bool:
        is_read = all(each.is_current for each in self._remotes if each.values)
        return is_read and self._inputs.fault is None and self._inputs.map.grid is not None

    @property
    def static_map(self) -> GridMap | None:
        grid = self._static.grid if self._static and self._map_name else None
        if grid and grid.origin[2]:  # which Nav2 ignores
            return GridMap(grid.occupancy, grid.resolution, (*grid.origin[:2], 0.0))
        return grid

    def use(self, planner_id: str) -> None:
        """Take on the settings of that plugin, until another is asked for."""
        self._planner_id = planner_id
        try:
            self._follow()
            self._inputs.fault = None
        except (InputError, LookupError, ValueError) as error:
            self._inputs.fault = InputError(f"cannot learn the robot from Nav2: {error}")
            if isinstance(error, ValueError) and not self._description:
                self._node.get_logger().fatal(str(self._inputs.fault))
                sys.exit(2)  # as for a bad parameter, which ends the launch

    def _follow(self) -> None:
        is_awaited = time.monotonic() < self._active_since + DISCOVERY_TIME
        has_controller = is_awaited or self._controller.exists
        for remote in self._remotes[: 3 if has_controller else 2]:
            if not remote.values:
                raise InputError(f"{remote.name} has not answered: check that it runs")
        nav2 = nav2_robot.Nav2(self._costmap.values, self._planner.values, self._controller.values)
        # Plugins declare their parameters late, so only an active Nav2's answers are complete.
        is_complete = all(r.read_at > self._active_since for r in self._remotes[:3] if r.values)
        timeout = nav2_robot.costmap_timeout(nav2.costmap)
        if self._outline is None or not is_complete:
            raise InputError(
                f"no footprint on {self._topics}/published_footprint that TF can place: "
                "check that Nav2 is active, and that both have the robot's pose"
            )
        self._map_name = nav2_robot.static_map_name(nav2.costmap)
        if self._map_name and not self._static:
            self._listen_to_static_map(self._map_name)
        own = self._parameters.own
        settings = nav2_robot.settings_for(nav2, self._outline, self._planner_id, own)
        self._parameters.follow({"costmap_timeout": timeout, **settings})
        description = nav2_robot.describe(self._parameters.values)
        if description != self._description:
            self._description = description
            self._node.get_logger().info(f"Nav2's robot is {description}")
        if self._map_name and not self.static_map:
            raise InputError("its static layer has no map yet: check the map server")

    def _tick(self) -> None:
        self._spinner.spin_once(0)
        for remote in self._remotes:
            remote.poll()
        if costmap := self._costmap.values:
            if costmap["use_sim_time"] != self._node.get_parameter("use_sim_time").value:
                self._node.set_parameters(
                    [Parameter("use_sim_time", value=costmap["use_sim_time"])]
                )
            self._place_footprint(costmap["robot_base_frame"].lstrip("/"))
            # Patches have changed the latched costmap since. A clear makes Nav2 send every cell.
            is_patched = self._inputs.map.newest and not costmap["always_send_full_costmap"]
            if is_patched and self._clear and self._clear.service_is_ready():
                self._clear.call_async(self._clear.srv_type.Request())
                self._clear = None
                self.await_updates()
        least = LEAST_TIMEOUTS["default_server_timeout"]
        if (given := self._navigator.values.get("default_server_timeout", least)) < least:
            self._node.get_logger().warning(
                f"bt_navigator gives us only {given} ms to acknowledge a request, which a busy "
                f"machine can miss: set its default_server_timeout to {least}",
                once=True,
            )
        self.use(self._planner_id)

    def _listen_to_static_map(self, name: str) -> None:
        """The topic may be remapped. The layer's own will not do: reading it can crash Nav2."""
        with suppress(NodeNameNonExistentError):
            heard = self._node.get_subscriber_names_and_types_by_node(
                "global_costmap", self._topics
            )
            grids = [topic for topic, types in heard if "nav_msgs/msg/OccupancyGrid" in types]
            if grids:
                topic = max(grids, key=lambda each: (each.endswith(f"/{name}"), "mask" not in each))
                self._static = GridFeed(topic)
                self._node.get_logger().info(f"Nav2's static map is on {topic}")
                now = self._loop.listeners.now
                GridListener(self._plain, topic, self._static, now, lambda: None, may_be_nav2s=True)

    def _place_footprint(self, base: str) -> None:
        for message in reversed(self._footprints):
            with suppress(TransformError):
                stamp = seconds(message.header.stamp)
                pose = self._loop.listeners.frames.lookup(
                    base, message.header.frame_id, math.inf, stamp
                )
                outline = np.array(
                    [compose(pose, (p.x, p.y, 0))[:2] for p in message.polygon.points]
                )
                old = self._outline
                is_like_old = old is not None and old.shape == outline.shape
                if not is_like_old or np.abs(outline - old).max() > nav2_robot.OUTLINE_NOISE:
                    self._outline = outline
                self._footprints.clear()
                return

    def _on_footprint(self, message: PolygonStamped) -> None:
        self._footprints.append(message)
        if self._active_since == math.inf:
            self._active_since = time.monotonic()
            for remote in self._remotes:
                remote.outdate()
        self._tick()

    def _on_order(self, footprint: Polygon) -> None:
        if footprint != self._ordered:
            self._ordered = footprint
            self.await_updates()

    def _on_event(self, event: ParameterEvent) -> None:
        for remote in self._remotes:
            if event.node == remote.name:
                remote.outdate()
        if event.node == self._costmap.name and event.changed_parameters:
            self.await_updates()

    def await_updates(self) -> None:
        """Like a partial clear, a new footprint shows only in a later update."""
        if self._inputs.map.grid is not None:
            self._loop.begin_clear(is_entire=False).done_by = self._loop.listeners.frames.now()

    def _vouch(self, costmap: GridMap, is_blank: bool) -> bool:
        if self.static_map is None:
            return not self._map_name
        # A rolling window may have another frame and other cells than the static map.
        is_exempt = self._costmap.values["rolling_window"] and not is_blank
        return is_exempt or shows_walls(costmap, self.static_map, is_blank)
