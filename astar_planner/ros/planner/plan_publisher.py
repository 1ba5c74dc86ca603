"""The `plan` topic."""

from nav_msgs.msg import Path as PathMessage
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy
from std_msgs.msg import Header

from astar_planner.model.path import Path
from astar_planner.ros.convert.paths import NO_POSES, path_bytes
from astar_planner.ros.io.qos import LATCHED_WITH_LEASE

DELIVERY_WAIT = Duration(nanoseconds=500_000_000)


class PlanPublisher:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(PathMessage, "plan", LATCHED_WITH_LEASE)
        self._frame = "map"
        self._has_shown_a_path = False
        self._listeners = 0

    def publish(self, path: Path | None, frame: str) -> None:
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)
        self._publisher.publish(path_bytes(NO_POSES if path is None else path.poses, header))
        self._frame = frame
        if path is not None:
            self._has_shown_a_path = True

    def greet_newcomers(self) -> None:
        """A controller may still hold an earlier node's path, and not hear latched messages."""
        if self._has_shown_a_path:
            return
        before = self._listeners
        self._listeners = self._publisher.get_subscription_count()
        if self._listeners > before:
            listeners = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
            if any(each.qos_profile.durability == DurabilityPolicy.VOLATILE for each in listeners):
                self.publish(None, self._frame)

    def wait_until_delivered(self) -> None:
        self._publisher.wait_for_all_acked(DELIVERY_WAIT)
