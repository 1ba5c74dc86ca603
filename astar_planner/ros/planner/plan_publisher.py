"""The `plan` topic."""

import threading

from nav_msgs.msg import Path as PathMessage
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.model.path import Path
from astar_planner.ros.convert.paths import NO_POSES, path_bytes
from astar_planner.ros.io.qos import LATCHED_WITH_LEASE

DELIVERY_WAIT = Duration(nanoseconds=500_000_000)


class PlanPublisher:
    """Each goal or cancel begins a turn. Only the current turn may publish, once a change."""

    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._publisher = node.create_publisher(PathMessage, "plan", LATCHED_WITH_LEASE)
        self._lock = threading.Lock()
        self.turn = self._shown_in = 0
        self.shown: Path | None = None

    def begin_turn(self) -> int:
        with self._lock:
            self.turn += 1
            return self.turn

    def publish(self, turn: int, path: Path | None, frame: str) -> None:
        header = Header(stamp=self._clock.now().to_msg(), frame_id=frame)
        message = path_bytes(NO_POSES if path is None else path.poses, header)
        with self._lock:
            if turn == self.turn and (turn != self._shown_in or path is not self.shown):
                self._publisher.publish(message)
                self.shown, self._shown_in = path, turn

    def wait_until_delivered(self) -> None:
        self._publisher.wait_for_all_acked(DELIVERY_WAIT)
