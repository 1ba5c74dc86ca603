"""Laser scans, each placed where the lidar was at the scan's stamp."""

from collections import deque
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from astar_planner.errors import TransformError
from astar_planner.model.geometry import Pose, compose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.inputs import Inputs
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.ros.convert.messages import frame_of, seconds
from astar_planner.ros.io.frames import Frames, check_fresh
from astar_planner.ros.io.robot_pose import RobotPose

QUEUE_LENGTH = 20
POSE_WAIT = 0.5  # seconds that a scan waits for the pose at its stamp


class ScanListener:
    def __init__(
        self, node: Node, frames: Frames, robot: RobotPose, on_scan: Callable[[], object]
    ) -> None:
        self._node, self._frames, self._robot, self._on_scan = node, frames, robot, on_scan
        self._subscription = None
        self._waiting: deque[LaserScan] = deque(maxlen=QUEUE_LENGTH)
        self._lidars_in_tf: set[str] = set()

    def enable(self, wanted: bool) -> None:
        if wanted and self._subscription is None:
            self._subscription = self._node.create_subscription(
                LaserScan, "scan", self._receive, qos_profile_sensor_data
            )
        elif not wanted and self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
            self._waiting.clear()

    def deliver(self, inputs: Inputs, now: float) -> None:
        """Hand over the scans whose pose is known by now, oldest first."""
        for message in [self._waiting.popleft() for _ in range(len(self._waiting))]:
            lidar, stamp = frame_of(message.header), seconds(message.header.stamp)
            age = self._frames.now() - stamp if stamp else 0.0
            try:
                if inputs.map.grid is not None:
                    scan = self._placed(message, inputs.map.frame, inputs.settings)
                    inputs.absorb(lidar, scan, now - max(age, 0.0))
            except TransformError as error:
                inputs.lidars.refuse(lidar, str(error))
                if stamp and abs(age) < POSE_WAIT:
                    self._waiting.append(message)

    def _receive(self, message: LaserScan) -> None:
        self._waiting.append(message)
        self._on_scan()

    def _placed(self, message: LaserScan, frame: str, settings: NodeSettings) -> Scan:
        if stamp := seconds(message.header.stamp):
            check_fresh("the scan", stamp, self._frames.now(), settings.scan_timeout)
        base = self._robot.lookup(frame, stamp)
        mount, upside_down = self._mount(frame_of(message.header), stamp, settings)
        sense = -1 if upside_down else 1
        return Scan(
            compose(base, mount),
            base,
            sense * message.angle_min,
            sense * message.angle_increment,
            message.range_min,
            message.range_max,
            np.frombuffer(message.ranges, np.float32).astype(float),
        )

    def _mount(self, lidar: str, stamp: float, settings: NodeSettings) -> tuple[Pose, bool]:
        """The lidar's pose on the robot. Once TF has had it, `scan_offset` is no substitute."""
        base = settings.robot_base_frame.lstrip("/")
        try:
            if lidar != base or settings.start_source == "tf":
                mount = self._frames.lookup_with_side(base, lidar, settings.pose_timeout, stamp)
                self._lidars_in_tf.add(lidar)
                return mount
        except TransformError:
            if settings.start_source == "tf" or lidar in self._lidars_in_tf:
                raise
        return settings.scan_offset, False
