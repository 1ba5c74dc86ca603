"""Velocity commands on `cmd_vel`, as Twist or as TwistStamped."""

from collections.abc import Callable

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from astar_planner.sim.base import Velocity

TOPIC = "cmd_vel"
# Nav2 gives the choice the same name, `enable_stamped_cmd_vel`.
STAMPED_HELP = "Whether cmd_vel is a TwistStamped, not a Twist. Read at start-up."


def twist_message(velocity: Velocity) -> Twist:
    message = Twist()
    message.linear.x = float(velocity.linear)
    message.linear.y = float(velocity.sideways)
    message.angular.z = float(velocity.angular)
    return message


class CommandPublisher:
    def __init__(self, node: Node, stamped: bool, frame: str) -> None:
        self._clock = node.get_clock()
        self._stamped = stamped
        self._frame = frame
        self._publisher = node.create_publisher(TwistStamped if stamped else Twist, TOPIC, 1)

    def publish(self, velocity: Velocity) -> None:
        message = twist_message(velocity)
        if self._stamped:
            message = TwistStamped(twist=message)
            message.header.stamp = self._clock.now().to_msg()
            message.header.frame_id = self._frame
        self._publisher.publish(message)


def subscribe_to_commands(
    node: Node, stamped: bool, on_command: Callable[[Velocity], None]
) -> None:
    def convert(message: Twist | TwistStamped) -> None:
        twist = message.twist if stamped else message
        on_command(Velocity(twist.linear.x, twist.angular.z, twist.linear.y))

    node.create_subscription(TwistStamped if stamped else Twist, TOPIC, convert, 1)
