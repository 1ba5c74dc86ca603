"""An OccupancyGrid topic, whatever the QoS of its publisher."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from astar_planner.errors import MapError
from astar_planner.model.grid import GridMap
from astar_planner.replanning.sensing.feeds import GridFeed
from astar_planner.ros.convert.grids import grid_from_bytes, times_of, to_cells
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
    ) -> None:
        self._node, self._feed, self._now, self._on_change = node, feed, now, on_change
        self._name, self._message, self._load_time = topic, b"", (0, 0)
        self._heard_by: set[str] = set()
        self._hears_best_effort = self._has_map_server = False
        self._next_look = -math.inf
        # Only a latched subscription gets an old grid, but it is deaf to volatile publishers.
        self._subscribe("latched", LATCHED, self._keep_volatile)
        self._volatile = self._subscribe("volatile", 1, self._add_best_effort)
        self._echoes, self._needs_volatile = 0, False

    def listen_for_patches(self) -> None:
        """Nav2 sends the changed part of a costmap on a second topic."""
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
        if not is_echo:
            self._message, self._heard_by = message, set()
            self._accept(self._replace, message)
        self._heard_by.add(subscription)
        self._echoes += is_echo
        if self._echoes >= ECHOES_OF_A_STREAM and self._volatile and not self._needs_volatile:
            self._node.destroy_subscription(self._volatile)
            self._volatile = None

    def _accept(self, apply: Callable[[Any], None], message: Any) -> None:
        try:
            apply(message)
        except (ValueError, MemoryError) as error:
            self._feed.refuse(str(error) or repr(error))
        self._on_change()

    def _replace(self, message: bytes) -> None:
        grid, frame = grid_from_bytes(message)
        self._feed.accept(grid, frame, self._now(), self._is_another_map(message))

    def _is_another_map(self, message: bytes) -> bool:
        """Mappers leave the load time at zero, or copy each message's stamp into it."""
        before, (stamp, self._load_time) = self._load_time, times_of(message)
        if self._load_time == before or self._feed.grid is None:
            return False
        if self._load_time == stamp and self._now() >= self._next_look:
            self._has_map_server = self._comes_from_a_map_server()
            self._next_look = self._now() + (0 if self._has_map_server else LOOK_PERIOD)
        return self._load_time != stamp or self._has_map_server

    def _comes_from_a_map_server(self) -> bool:
        services = dict(self._node.get_service_names_and_types())
        publishers = self._node.get_publishers_info_by_topic(self._feed.topic)
        names = (f"{each.node_namespace.rstrip('/')}/{each.node_name}/map" for each in publishers)
        return any("nav_msgs/srv/GetMap" in services.get(name, ()) for name in names)

    def _patch(self, patch: Any) -> None:
        """After a refusal there is nothing sound to patch, until a whole grid comes."""
        if (grid := self._feed.grid) is None or self._feed.refusal:
            return
        if patch.width or patch.height:
            occupancy = grid.occupancy.copy()
            window = occupancy[patch.y : patch.y + patch.height, patch.x : patch.x + patch.width]
            if min(patch.x, patch.y) < 0 or window.shape != (patch.height, patch.width):
                raise MapError("an update reaches past its edge: set always_send_full_costmap")
            window[:] = to_cells(np.frombuffer(patch.data, np.int8), patch.height, patch.width)
            grid = GridMap(occupancy, grid.resolution, grid.origin)
        self._feed.accept(grid, self._feed.frame, self._now())
