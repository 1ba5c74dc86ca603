"""Stands in for ros_gz_bridge's parameter_bridge, and takes the same `config_file` parameter."""

import json
import os
import subprocess
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import yaml
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.ros.io.running import run_node
from support.gazebo import outside_the_wheels


def numbers(message_type, fields):
    """Protobuf leaves zeros out, even a quaternion's w."""
    names = message_type.get_fields_and_field_types()
    return message_type(**{name: float(fields.get(name, 0)) for name in names})


def time_of(fields):
    return Time(sec=int(fields.get("sec", 0)), nanosec=fields.get("nsec", 0))


def frames_of(fields):
    """The header, and the child frame."""
    data = {entry["key"]: entry["value"][0] for entry in fields["header"]["data"]}
    header = Header(stamp=time_of(fields["header"]["stamp"]), frame_id=data["frame_id"])
    return header, data.get("child_frame_id")


def fill_clock(message, fields):
    message.clock = time_of(fields["sim"])


def fill_odometry(message, fields):
    message.header, message.child_frame_id = frames_of(fields)
    message.pose.pose.position = numbers(Point, fields["pose"]["position"])
    message.pose.pose.orientation = numbers(Quaternion, fields["pose"]["orientation"])
    message.twist.twist.linear = numbers(Vector3, fields["twist"]["linear"])
    message.twist.twist.angular = numbers(Vector3, fields["twist"]["angular"])


def fill_scan(message, fields):
    message.header, _ = frames_of(fields)
    for name in ("angle_min", "angle_max", "range_min", "range_max"):
        setattr(message, name, float(fields.get(name, 0)))
    message.angle_increment = fields["angle_step"]
    message.ranges = [float(value) for value in fields["ranges"]]


def fill_transforms(message, fields):
    for pose in fields["pose"]:
        stamped = TransformStamped()
        stamped.header, stamped.child_frame_id = frames_of(pose)
        stamped.transform.translation = numbers(Vector3, pose["position"])
        stamped.transform.rotation = numbers(Quaternion, pose["orientation"])
        message.transforms.append(stamped)


def twist_fields(message):
    return {"linear": {"x": message.linear.x}, "angular": {"z": message.angular.z}}


CONVERSIONS = {
    ("GZ_TO_ROS", "gz.msgs.Clock", "rosgraph_msgs/msg/Clock"): fill_clock,
    ("GZ_TO_ROS", "gz.msgs.Odometry", "nav_msgs/msg/Odometry"): fill_odometry,
    ("GZ_TO_ROS", "gz.msgs.LaserScan", "sensor_msgs/msg/LaserScan"): fill_scan,
    ("GZ_TO_ROS", "gz.msgs.Pose_V", "tf2_msgs/msg/TFMessage"): fill_transforms,
    ("ROS_TO_GZ", "gz.msgs.Twist", "geometry_msgs/msg/Twist"): twist_fields,
}


class Bridge(Node):
    def __init__(self):
        super().__init__("ros_gz_bridge")
        config = Path(self.declare_parameter("config_file", "").value)
        for entry in yaml.safe_load(config.read_text()):
            convert = CONVERSIONS[entry["direction"], entry["gz_type_name"], entry["ros_type_name"]]
            package, _, name = entry["ros_type_name"].split("/")
            if find_spec(package) is None:
                self.get_logger().info(f"Leaving out {entry['ros_topic_name']}: no {package}")
                continue
            connect = self._to_ros if entry["direction"] == "GZ_TO_ROS" else self._to_gazebo
            connect(entry, getattr(import_module(f"{package}.msg"), name), convert)

    def _to_ros(self, entry, message_type, fill):
        publisher = self.create_publisher(message_type, entry["ros_topic_name"], 10)
        topic = open_topic("listen", entry)

        def carry():
            for line in topic.stdout:
                message = message_type()
                fill(message, json.loads(line))
                publisher.publish(message)

        threading.Thread(target=carry, daemon=True).start()

    def _to_gazebo(self, entry, message_type, to_fields):
        topic = open_topic("speak", entry)

        def carry(message):
            print(json.dumps(to_fields(message)), file=topic.stdin, flush=True)

        self.create_subscription(message_type, entry["ros_topic_name"], carry, 10)


def open_topic(role, entry):
    script = Path(__file__).with_name("gz_topic.py")
    command = [os.environ["GZ_PYTHON"], script, role, entry["gz_topic_name"], entry["gz_type_name"]]
    return subprocess.Popen(
        outside_the_wheels(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


if __name__ == "__main__":
    sys.exit(run_node(Bridge))
