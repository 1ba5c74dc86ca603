"""Laser scans, each placed where the lidar was at the scan's stamp."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from astar_planner.errors import TransformError
from astar_planner.model.geometry import compose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.scan_marks import Scan
from astar_planner.ros.convert.messages import frame_of, seconds
from astar_planner.ros.io.frames import Frames, check_fresh
from astar_planner.ros.io.robot_pose import RobotPose

QUEUE_LENGTH = 20
POSE_WAIT = 0.5  # seconds that a scan waits for the pose at its stamp
LONGEST_SILENCE = 5.0  # seconds


class ScanListener:
    def __init__(
        self,
        node: Node,
        frames: Frames,
        robot: RobotPose,
        on_scan: Callable[[], None],
        on_fault: Callable[[str], None],
    ) -> None:
        self._node, self._frames, self._robot = node, frames, robot
        self._on_scan, self._on_fault = on_scan, on_fault
        self._subscription = None
        self._arrived: deque[LaserScan] = deque(maxlen=QUEUE_LENGTH)
        self._waiting: list[LaserScan] = []
        self._silent_since: float | None = None

    def enable(self, wanted: bool) -> None:
        if wanted and self._subscription is None:
            self._subscription = self._node.create_subscription(
                LaserScan, "scan", self._receive, qos_profile_sensor_data
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def take(self, frame: str, settings: NodeSettings) -> Iterator[Scan]:
        """The scans whose pose in `frame` is known by now, oldest first."""
        messages = self._waiting + [self._arrived.popleft() for _ in range(len(self._arrived))]
        self._waiting = []
        for message in messages[-QUEUE_LENGTH:]:
            if seconds(messages[-1].header.stamp) - seconds(message.header.stamp) > 2 * POSE_WAIT:
                continue  # a backlog from while the kernels were loading
            try:
                yield self._placed(message, frame, settings)
            except TransformError as error:
                if abs(self._frames.now() - seconds(message.header.stamp)) < POSE_WAIT:
                    self._waiting.append(message)
                else:
                    self._on_fault(f"Ignoring scans: {error}")

    def silence(self, now: float) -> str:
        """A warning if scans are wanted and none come."""
        subscription, since = self._subscription, self._silent_since
        if subscription is None or since is None:
            self._silent_since = now
        elif now - since > LONGEST_SILENCE:
            return f"no scans on {subscription.topic_name}, so obstacles go unseen: check the lidar"
        return ""

    def _receive(self, message: LaserScan) -> None:
        self._silent_since = None
        self._arrived.append(message)
        self._on_scan()

    def _placed(self, message: LaserScan, frame: str, settings: NodeSettings) -> Scan:
        stamp, upside_down = seconds(message.header.stamp), False
        if stamp:
            check_fresh("the scan", stamp, self._frames.now(), settings.pose_timeout)
        if settings.start_source == "tf":
            lidar = frame_of(message.header)
            pose, upside_down = self._frames.lookup_with_side(
                frame, lidar, settings.pose_timeout, stamp
            )
        else:
            pose = compose(self._robot.lookup(frame, stamp), settings.scan_offset)
        sense = -1 if upside_down else 1
        return Scan(
            pose,
            sense * message.angle_min,
            sense * message.angle_increment,
            message.range_min,
            message.range_max,
            np.frombuffer(message.ranges, np.float32),
        )
