"""An OccupancyGrid topic, whatever the QoS of its publisher."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message

from astar_planner.errors import MapError
from astar_planner.model.grid import GridMap
from astar_planner.ros.convert.messages import frame_of, to_cells, to_grid_map
from astar_planner.ros.io.qos import LATCHED, NEWEST_READING, SubscriptionEventCallbacks

try:
    from map_msgs.msg import OccupancyGridUpdate
except ImportError:
    OccupancyGridUpdate = None

PATCH_QOS = QoSProfile(depth=50, durability=DurabilityPolicy.VOLATILE)


class FramedGrid(NamedTuple):
    grid: GridMap
    frame: str


class GridListener:
    """`latest` is the newest good grid. A bad one is reported and changes nothing."""

    def __init__(
        self, node: Node, topic: str, on_grid: Callable[[], None], on_fault: Callable[[str], None]
    ) -> None:
        self.latest: FramedGrid | None = None
        self._node, self._on_grid, self._on_fault = node, on_grid, on_fault
        self._name, self._message = topic, b""
        self._heard_by: set[str] = set()
        self._hears_best_effort = False
        # Only a latched subscription gets an old grid, but it is deaf to volatile publishers.
        self.topic = self._subscribe("latched", LATCHED, lambda _event: None).topic_name
        self._subscribe("volatile", 1, self._add_best_effort)

    def listen_for_patches(self) -> None:
        """Nav2 sends the changed part of a costmap on a second topic."""
        if OccupancyGridUpdate is not None:
            topic = f"{self.topic}_updates"
            patch = partial(self._accept, self._patched)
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

    def _add_best_effort(self, _event: Any) -> None:
        if not self._hears_best_effort:
            self._hears_best_effort = True
            self._subscribe("best effort", NEWEST_READING, lambda _event: None)

    def _receive(self, subscription: str, message: bytes) -> None:
        is_echo = subscription not in self._heard_by and message == self._message
        if not is_echo:
            self._message, self._heard_by = message, set()
            self._accept(_decoded, message)
        self._heard_by.add(subscription)

    def _accept(self, convert: Callable[[Any], FramedGrid | None], message: Any) -> None:
        try:
            new, old = convert(message), self.latest
        except ValueError as error:
            self._on_fault(f"Ignoring a grid on {self.topic}: {error}")
            return
        if new and not (old and new.frame == old.frame and new.grid.same_as(old.grid)):
            self.latest = new
            self._on_grid()

    def _patched(self, patch: Any) -> FramedGrid | None:
        if self.latest is None or not (patch.width or patch.height):
            return self.latest
        grid, frame = self.latest
        occupancy = grid.occupancy.copy()
        window = occupancy[patch.y : patch.y + patch.height, patch.x : patch.x + patch.width]
        if min(patch.x, patch.y) < 0 or window.shape != (patch.height, patch.width):
            raise MapError("an update reaches past the map's edge: set always_send_full_costmap")
        window[:] = to_cells(patch.data, patch.height, patch.width)
        return FramedGrid(GridMap(occupancy, grid.resolution, grid.origin), frame)


def _decoded(serialised: bytes) -> FramedGrid:
    message = deserialize_message(serialised, OccupancyGrid)
    grid, frame = to_grid_map(message), frame_of(message.header)
    if not frame:
        raise MapError("its frame_id is empty: have the publisher set it, usually to 'map'")
    return FramedGrid(grid, frame)
