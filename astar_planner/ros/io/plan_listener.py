"""Hears `plan` from any kind of publisher, and notices when that publisher is gone."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from astar_planner.ros.io.qos import SubscriptionEventCallbacks

TOPIC = "plan"


class PlanListener:
    """Asks for as much as every publisher offers, since asking for more would hear nothing.

    A latched publisher then repeats its path to a late joiner, and one with a liveliness lease
    is missed within that lease if it crashes, not after the middleware's 10 to 20 s.
    """

    def __init__(
        self, node: Node, on_path: Callable[[Path], None], on_loss: Callable[[], None]
    ) -> None:
        self._node, self._on_path, self._on_loss = node, on_path, on_loss
        self._lease_expired = False
        self._subscription = self._subscribe(QoSProfile(depth=1))

    def check(self) -> None:
        """Call this regularly."""
        if self._lease_expired or not self._subscription.get_publisher_count():
            self._on_loss()
        qos = self._offered()
        # A new subscription gets the latched path again, should a silent publisher recover.
        if self._lease_expired or qos != self._subscription.qos_profile:
            self._lease_expired = False
            previous, self._subscription = self._subscription, self._subscribe(qos)
            self._node.destroy_subscription(previous)

    def _offered(self) -> QoSProfile:
        publishers = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        offers = [publisher.qos_profile for publisher in publishers]
        qos = QoSProfile(depth=1)
        if offers and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            qos.liveliness_lease_duration = max(each.liveliness_lease_duration for each in offers)
        return qos

    def _subscribe(self, qos: QoSProfile) -> Any:
        events = SubscriptionEventCallbacks(liveliness=self._note_liveliness)
        return self._node.create_subscription(
            Path, TOPIC, self._on_path, qos, event_callbacks=events
        )

    def _note_liveliness(self, event: Any) -> None:
        self._lease_expired |= event.not_alive_count_change > 0
