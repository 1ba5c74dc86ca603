"""Sends goals one after another, and reacts to each outcome. Run it beside demo.launch.py."""

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

rclpy.init()
node = rclpy.create_node("errands")
statuses: dict[str, dict[str, str]] = {}  # the newest for each goal


def note(message: DiagnosticStatus) -> None:
    status = {pair.key: pair.value for pair in message.values}
    statuses[status["goal_stamp"]] = status


latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(DiagnosticStatus, "astar_planner/status", note, latched)
goals = node.create_publisher(PoseStamped, "goal_pose", 10)
while not (statuses and goals.get_subscription_count()):
    rclpy.spin_once(node, timeout_sec=0.1)

for x, y in [(1.0, 0.0), (500.0, 0.0), (0.0, 0.0)]:
    goal = PoseStamped()
    goal.header.stamp = node.get_clock().now().to_msg()
    goal.pose.position.x = x
    goal.pose.position.y = y
    goals.publish(goal)
    stamp = f"{goal.header.stamp.sec}.{goal.header.stamp.nanosec:09d}"
    while statuses.get(stamp, {}).get("state") in (None, "waiting", "following", "blocked"):
        rclpy.spin_once(node)
    error = statuses[stamp]["error"]
    print(f"({x}, {y}):", f"skipped, after {error}" if error else "reached")
