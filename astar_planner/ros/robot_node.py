"""A kinematic robot: `cmd_vel` drives it, `initialpose` moves it, `odom` and TF tell its pose."""

import sys
from dataclasses import dataclass

from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node

from astar_planner.model.geometry import IDENTITY, Pose
from astar_planner.options import option
from astar_planner.ros.convert.messages import fill_pose, frame_of, to_pose
from astar_planner.ros.io.cmd_vel import STAMPED_HELP, subscribe_to_commands, twist_message
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.running import run_node
from astar_planner.sim.base import Velocity
from astar_planner.sim.kinematics import KinematicRobot, RobotModel

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

# Every tick is one such step, so a busy computer slows the robot rather than making it leap.
STEP = 0.02


@dataclass(frozen=True, kw_only=True)
class RobotSettings(RobotModel):
    start_pose: tuple[float, float, float] = option(IDENTITY, "x, y and yaw at start-up.")
    noise_seed: int = option(0, "The same seed gives the same noise.", limits=(0, 1e9))
    frame_id: str = option("map", "The frame that the robot's pose is given in.")
    robot_base_frame: str = option("base_link", "The robot's own frame.")
    enable_stamped_cmd_vel: bool = option(False, STAMPED_HELP)


class RobotNode(Node):
    def __init__(self) -> None:
        super().__init__("robot")
        self._settings = Parameters(self, RobotSettings)
        self._robot = self._robot_at(self._settings.values.start_pose)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._transforms = tf2_ros.TransformBroadcaster(self) if tf2_ros else None
        subscribe_to_commands(self, self._settings.values.enable_stamped_cmd_vel, self._command)
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._place, 10)
        self.create_timer(STEP, self._step)

    def _robot_at(self, pose: Pose) -> KinematicRobot:
        return KinematicRobot(pose, self._settings.values, self._settings.values.noise_seed)

    def _command(self, velocity: Velocity) -> None:
        try:
            self._robot.command(velocity)
        except ValueError as error:
            self.get_logger().error(f"Stopping: {error}", throttle_duration_sec=5)

    def _place(self, message: PoseWithCovarianceStamped) -> None:
        frame = self._settings.values.frame_id
        given_frame = frame_of(message.header)
        try:
            if given_frame not in ("", frame):
                raise ValueError(f"it is in '{given_frame}': set RViz's fixed frame to '{frame}'")
            self._robot = self._robot_at(to_pose(message.pose.pose))
        except ValueError as error:
            self.get_logger().error(f"Ignoring initialpose: {error}")

    def _step(self) -> None:
        self._robot.model = self._settings.values
        self._robot.advance(STEP)
        odometry = Odometry(child_frame_id=self._settings.values.robot_base_frame)
        odometry.header.stamp = self.get_clock().now().to_msg()
        odometry.header.frame_id = self._settings.values.frame_id
        fill_pose(odometry.pose.pose, self._robot.measured_pose)
        odometry.twist.twist = twist_message(self._robot.velocity)
        self._odometry.publish(odometry)
        if self._transforms is not None:
            self._transforms.sendTransform(_transform_of(odometry))


def _transform_of(odometry: Odometry) -> TransformStamped:
    message = TransformStamped(header=odometry.header, child_frame_id=odometry.child_frame_id)
    pose = odometry.pose.pose
    message.transform.translation.x = pose.position.x
    message.transform.translation.y = pose.position.y
    message.transform.rotation = pose.orientation
    return message


def main() -> int:
    return run_node(RobotNode)


if __name__ == "__main__":
    sys.exit(main())
