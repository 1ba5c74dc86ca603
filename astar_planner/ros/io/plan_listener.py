"""Hears `plan` from any kind of publisher, and notices when that publisher is gone."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from astar_planner.ros.io.qos import SubscriptionEventCallbacks, UnsupportedEventTypeError

TOPIC = "plan"


class PlanListener:
    """Asks for as much as every publisher offers, since asking for more would hear nothing.

    A latched publisher then repeats its path to a late joiner, and one with a liveliness lease
    is missed within that lease if it crashes, not after the middleware's 10 to 20 s.
    """

    def __init__(
        self, node: Node, on_path: Callable[[Path], None], on_loss: Callable[[], None]
    ) -> None:
        self._node = node
        self._on_path = on_path
        self._on_loss = on_loss
        self._lease_expired = False
        self._subscription = self._subscribe(QoSProfile(depth=1))

    def check(self) -> None:
        """Call this regularly."""
        publishers = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        if self._lease_expired or not publishers:
            self._on_loss()
        qos = _most_of([publisher.qos_profile for publisher in publishers])
        # A new subscription gets the latched path again, should a silent publisher recover.
        if self._lease_expired or qos != self._subscription.qos_profile:
            self._lease_expired = False
            previous = self._subscription
            self._subscription = self._subscribe(qos)
            self._node.destroy_subscription(previous)

    def _subscribe(self, qos: QoSProfile) -> Any:
        subscribe = partial(self._node.create_subscription, Path, TOPIC, self._on_path, qos)
        try:
            return subscribe(event_callbacks=SubscriptionEventCallbacks(liveliness=self._note))
        except UnsupportedEventTypeError:  # rmw_zenoh, where only the graph tells of a crash
            return subscribe()

    def _note(self, liveliness: Any) -> None:
        if liveliness.not_alive_count_change > 0:
            self._lease_expired = True


def _most_of(offers: list[QoSProfile]) -> QoSProfile:
    qos = QoSProfile(depth=1)
    if offers and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
        qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        qos.liveliness_lease_duration = max(each.liveliness_lease_duration for each in offers)
    return qos
