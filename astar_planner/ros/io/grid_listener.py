"""An OccupancyGrid topic, whatever the QoS of its publisher."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from astar_planner.errors import MapError
from astar_planner.model.grid import GridMap
from astar_planner.replanning.sensing.feeds import GridFeed
from astar_planner.ros.convert.grids import GridMessage, grid_from_bytes, to_cells
from astar_planner.ros.convert.messages import seconds
from astar_planner.ros.io.qos import LATCHED, NEWEST_READING, SubscriptionEventCallbacks

try:
    from map_msgs.msg import OccupancyGridUpdate
except ImportError:
    OccupancyGridUpdate = None

ECHOES_OF_A_STREAM = 5  # after these, a latched publisher's grids are received only once
LOOK_PERIOD = 2.0  # seconds between looks at who publishes a stream, which are slow
PATCH_QOS = QoSProfile(depth=50, durability=DurabilityPolicy.VOLATILE)


class GridListener:
    """Passes each grid, or the reason why it is unusable, to `feed`. Then calls `on_change`."""

    def __init__(
        self,
        node: Node,
        topic: str,
        feed: GridFeed,
        now: Callable[[], float],
        on_change: Callable[[], object],
        may_be_nav2s: bool = False,
    ) -> None:
        self._node = node
        self._name = topic
        self._feed = feed
        self._now = now
        self._on_change = on_change
        self._message = b""
        self._heard_by: set[str] = set()  # the subscriptions that have brought that message
        self._echoes = 0
        self._needs_volatile = False
        self._hears_best_effort = False
        self._load_time = 0.0
        self._has_map_server = False
        self._next_look = -math.inf
        self._footprints = f"{feed.topic.rpartition('/')[0]}/published_footprint"
        if may_be_nav2s:
            self._listen_to_nav2()  # first, since an update's footprint comes before its costmap
        # Only a latched subscription gets an old grid, but it is deaf to volatile publishers.
        self._subscribe("latched", LATCHED, self._keep_volatile)
        self._volatile = self._subscribe("volatile", 1, self._add_best_effort)

    def _listen_to_nav2(self) -> None:
        """It publishes the footprint after each update, and may send only the changed cells."""
        self._node.create_subscription(
            PolygonStamped,
            self._footprints,
            lambda _footprint: self._feed.clears.note_update(),
            NEWEST_READING,
            raw=True,
        )
        if OccupancyGridUpdate is not None:
            topic = f"{self._feed.topic}_updates"
            patch = partial(self._accept, self._patch)
            self._node.create_subscription(OccupancyGridUpdate, topic, patch, PATCH_QOS)

    def _subscribe(self, name: str, qos: Any, on_mismatch: Callable[[Any], None]) -> Any:
        return self._node.create_subscription(
            OccupancyGrid,
            self._name,
            partial(self._receive, name),
            qos,
            raw=True,
            event_callbacks=SubscriptionEventCallbacks(incompatible_qos=on_mismatch),
        )

    def _keep_volatile(self, _event: Any) -> None:
        self._needs_volatile = True
        self._volatile = self._volatile or self._subscribe("volatile", 1, self._add_best_effort)

    def _add_best_effort(self, _event: Any) -> None:
        if not self._hears_best_effort:
            self._hears_best_effort = True
            self._subscribe("best effort", NEWEST_READING, lambda _event: None)

    def _receive(self, subscription: str, message: bytes) -> None:
        is_echo = subscription not in self._heard_by and message == self._message
        if is_echo:
            self._echoes += 1
        else:
            self._message = message
            self._heard_by = set()
            self._accept(self._replace, message)
        self._heard_by.add(subscription)
        if self._echoes >= ECHOES_OF_A_STREAM and self._volatile and not self._needs_volatile:
            self._node.destroy_subscription(self._volatile)
            self._volatile = None

    def _accept(self, apply: Callable[[Any], None], message: Any) -> None:
        clears = self._feed.clears
        if clears.pending_since < math.inf and not self._node.count_publishers(self._footprints):
            clears.note_update()  # a costmap that is not Nav2's announces none
        try:
            apply(message)
        except (ValueError, MemoryError) as error:
            self._feed.refuse(str(error) or repr(error))
        self._on_change()

    def _replace(self, message: bytes) -> None:
        given = grid_from_bytes(message)
        is_loaded = self._is_another_map(given)
        self._feed.accept(given.grid, given.frame, self._now(), is_loaded, given.stamp)

    def _is_another_map(self, given: GridMessage) -> bool:
        """Mappers leave the load time at zero, or copy each message's stamp into it."""
        is_new = given.load_time != self._load_time
        self._load_time = given.load_time
        if not is_new or self._feed.grid is None:
            return False
        if given.load_time != given.stamp:
            return True
        if self._now() >= self._next_look:
            self._has_map_server = self._comes_from_a_map_server()
            self._next_look = self._now() + (0 if self._has_map_server else LOOK_PERIOD)
        return self._has_map_server

    def _comes_from_a_map_server(self) -> bool:
        services = dict(self._node.get_service_names_and_types())
        publishers = self._node.get_publishers_info_by_topic(self._feed.topic)
        names = (f"{each.node_namespace.rstrip('/')}/{each.node_name}/map" for each in publishers)
        return any("nav_msgs/srv/GetMap" in services.get(name, ()) for name in names)

    def _patch(self, patch: Any) -> None:
        """After a refusal there is nothing sound to patch, until a whole grid comes."""
        grid = self._feed.newest
        if grid is None or self._feed.refusal:
            return
        cells = np.frombuffer(patch.data, np.int8)
        if patch.width or patch.height:
            occupancy = grid.occupancy.copy()
            window = occupancy[patch.y : patch.y + patch.height, patch.x : patch.x + patch.width]
            if min(patch.x, patch.y) < 0 or window.shape != (patch.height, patch.width):
                raise MapError("an update reaches past its edge: set always_send_full_costmap")
            window[:] = to_cells(cells, patch.height, patch.width)
            grid = GridMap(occupancy, grid.resolution, grid.origin)
        stamp = seconds(patch.header.stamp)
        self._feed.accept(grid, self._feed.frame, self._now(), stamp=stamp, patch=cells)
