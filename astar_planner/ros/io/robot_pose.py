"""Where the robot is, from the one source that `start_source` names."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node

from astar_planner.errors import TransformError
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.node_settings import PoseSettings
from astar_planner.ros.convert.cdr import Reader
from astar_planner.ros.convert.messages import read_pose
from astar_planner.ros.io.frames import Frames, check_fresh
from astar_planner.ros.io.qos import NEWEST_READING

ODOMETRY_HISTORY = 200  # readings; a second or more, for scans that come late
ODOMETRY_LAG = 0.1  # seconds that odometry may take to catch up with a scan


class Reading(NamedTuple):
    stamp: float
    frame: str
    pose: Pose


class RobotPose:
    """`on_reading` is called after each message that brings a pose."""

    def __init__(
        self,
        node: Node,
        frames: Frames,
        settings: Callable[[], PoseSettings],
        on_reading: Callable[[], None] = lambda: None,
    ) -> None:
        self._node = node
        self._frames = frames
        self._settings = settings
        self._on_reading = on_reading
        self._odometry: deque[Reading] = deque(maxlen=ODOMETRY_HISTORY)
        self._estimates: deque[Reading] = deque(maxlen=1)
        # As bytes: odometry comes fast, and as objects it would cost more than all else here.
        on_odometry = partial(self._keep, self._odometry, has_child_frame=True)
        on_estimate = partial(self._keep, self._estimates, has_child_frame=False)
        odometry = node.create_subscription(Odometry, "odom", on_odometry, NEWEST_READING, raw=True)
        estimates = node.create_subscription(
            PoseWithCovarianceStamped, "initialpose", on_estimate, 10, raw=True
        )
        self._odom_topic = odometry.topic_name
        self._estimate_topic = estimates.topic_name

    def lookup(self, frame: str, at: float = 0.0) -> Pose:
        """The pose in `frame`, at the time `at` or else the latest. Raises TransformError."""
        settings = self._settings()
        if settings.start_source == "tf":
            return self._from_tf(frame, at, settings)
        if settings.start_source == "odom":
            reading = self._from_odometry(at, settings.pose_timeout)
        elif self._estimates:
            reading = self._estimates[-1]
        else:
            raise TransformError(
                f"no start on {self._estimate_topic} yet: click 2D Pose Estimate in RViz"
            )
        return self._frames.express(reading.pose, reading.frame, frame, settings.pose_timeout)

    def _from_tf(self, frame: str, at: float, settings: PoseSettings) -> Pose:
        try:
            base = settings.robot_base_frame.lstrip("/")
            return self._frames.lookup(frame, base, settings.pose_timeout, at)
        except TransformError as error:
            raise TransformError(
                f"{error}. Start localisation, or try it without a robot: "
                "rviz:=true start_source:=initialpose"
            ) from None

    def _from_odometry(self, at: float, timeout: float) -> Reading:
        history = list(self._odometry)
        if not history:
            raise TransformError(f"no odometry on {self._odom_topic} yet: check its publisher")
        after = history[-1]
        now = self._frames.now()
        check_fresh(f"the odometry on {self._odom_topic}", after.stamp, now, timeout)
        if at > after.stamp and now - at < ODOMETRY_LAG:
            raise TransformError(f"the odometry on {self._odom_topic} has not reached {at:.2f} s")
        if not at or at >= after.stamp:
            return after
        for before in reversed(history):
            if before.stamp <= at:
                return _interpolate(before, after, at)
            after = before
        raise TransformError(f"the odometry on {self._odom_topic} does not go back to {at:.2f} s")

    def _keep(self, readings: deque[Reading], data: bytes, *, has_child_frame: bool) -> None:
        try:
            reader = Reader(data, "the message")
            stamp = reader.time()
            frame = reader.frame()
            if has_child_frame:
                reader.frame()
            pose = read_pose(reader, "the robot's pose")
        except ValueError as error:
            self._node.get_logger().error(f"Ignoring a pose: {error}", throttle_duration_sec=5)
            return
        readings.append(Reading(stamp or self._frames.now(), frame, pose))
        self._on_reading()


def _interpolate(before: Reading, after: Reading, at: float) -> Reading:
    share = (at - before.stamp) / (after.stamp - before.stamp)
    x, y, yaw = before.pose
    next_x, next_y, next_yaw = after.pose
    turn = wrap_angle(next_yaw - yaw)
    pose = x + share * (next_x - x), y + share * (next_y - y), yaw + share * turn
    return Reading(at, after.frame, pose)
