"""The quality-of-service profiles in use."""

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import SubscriptionEventCallbacks as SubscriptionEventCallbacks
    from rclpy.event_handler import UnsupportedEventTypeError as UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks as SubscriptionEventCallbacks
    from rclpy.qos_event import UnsupportedEventTypeError as UnsupportedEventTypeError

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The lease tells a controller when the publisher has crashed. Any subscriber is compatible.
LATCHED_WITH_LEASE = QoSProfile(
    depth=1,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    liveliness_lease_duration=Duration(seconds=2),
)
# Best effort hears reliable publishers too.
NEWEST_READING = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# The default of 10 drops requests when many clients ask at once.
BUSY_SERVICE = QoSProfile(depth=1000)
