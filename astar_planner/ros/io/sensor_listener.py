"""Laser scans and point clouds, each placed where its sensor was at the time."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2

from astar_planner.errors import TransformError
from astar_planner.model.geometry import Pose, compose
from astar_planner.replanning.sensing.cloud import Cloud
from astar_planner.replanning.sensing.inputs import Inputs
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.sensors import Reading, Source
from astar_planner.ros.convert.clouds import CloudMessage, cloud_from_bytes
from astar_planner.ros.convert.messages import frame_of, seconds
from astar_planner.ros.io.frames import Frames, check_fresh
from astar_planner.ros.io.qos import NEWEST_READING
from astar_planner.ros.io.robot_pose import RobotPose

QUEUE_LENGTH = 40
CLOUD_MEMORY = 32_000_000  # bytes; glibc keeps no larger blocks
POSE_WAIT = 0.5  # seconds that a message waits for the pose at its time
LONGEST_SWEEP = 0.5  # seconds; a time_increment that gives more is taken for a driver's mistake


class Arrival(NamedTuple):
    source: Source
    stamp: float
    place: Callable[[], Reading]  # raises a TransformError while the pose is not known
    sweep: float = 0.0  # seconds from the stamp to the last beam


class SensorListener:
    def __init__(
        self,
        node: Node,
        inputs: Inputs,
        frames: Frames,
        robot: RobotPose,
        on_message: Callable[[], object],
    ) -> None:
        self._node = node
        self._inputs = inputs
        self._frames = frames
        self._robot = robot
        self._on_message = on_message
        self._subscriptions: dict[tuple[str, type], Any] = {}
        self._waiting: deque[Arrival] = deque(maxlen=QUEUE_LENGTH)
        self._lidars_in_tf: set[str] = set()

    def listen(self, scan_topics: list[str], cloud_topics: list[str]) -> None:
        """To these, and no others."""
        wanted = {(topic, LaserScan) for topic in scan_topics}
        wanted |= {(topic, PointCloud2) for topic in cloud_topics}
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
            self._waiting.clear()
        for topic, kind in wanted - self._subscriptions.keys():
            is_cloud = kind is PointCloud2
            if is_cloud:
                # Once it has freed a block, glibc keeps that much memory for reuse. Otherwise
                # each cloud's pages are mapped anew, which takes as long as all else here.
                np.empty(CLOUD_MEMORY, np.uint8)
            receive = partial(self._receive_cloud if is_cloud else self._receive_scan, topic)
            qos = NEWEST_READING if is_cloud else qos_profile_sensor_data
            subscription = self._node.create_subscription(kind, topic, receive, qos, raw=is_cloud)
            self._subscriptions[topic, kind] = subscription
        self._inputs.sensors.declare(scan_topics, cloud_topics)

    def deliver(self, now: float) -> None:
        """Hand over the messages whose pose is known by now, oldest first."""
        inputs = self._inputs
        for _ in range(len(self._waiting)):
            arrival = self._waiting.popleft()
            clock = self._frames.now()
            age = clock - arrival.stamp if arrival.stamp else 0.0
            if inputs.map.grid is None:
                continue
            try:
                if arrival.stamp:
                    check_fresh("it", arrival.stamp, clock, inputs.settings.scan_timeout)
                inputs.absorb(arrival.source, arrival.place(), now - max(age, 0.0))
            except TransformError as error:
                inputs.sensors.refuse(arrival.source.topic, str(error))
                if arrival.stamp and abs(age) < POSE_WAIT + arrival.sweep:
                    self._waiting.append(arrival)

    def _receive_scan(self, topic: str, message: LaserScan) -> None:
        source = Source(topic, frame_of(message.header))
        stamp = seconds(message.header.stamp)
        sweep = message.time_increment * (len(message.ranges) - 1)
        if not (stamp and abs(sweep) <= LONGEST_SWEEP):
            sweep = 0.0
        place = partial(self._placed_scan, message, stamp, sweep)
        self._waiting.append(Arrival(source, stamp, place, sweep))
        self._on_message()

    def _receive_cloud(self, topic: str, data: bytes) -> None:
        try:
            message = cloud_from_bytes(data)
        except ValueError as error:
            self._inputs.sensors.refuse(topic, str(error))
        else:
            place = partial(self._placed_cloud, message)
            self._waiting.append(Arrival(Source(topic, message.frame), message.stamp, place))
        self._on_message()

    def _placed_scan(self, message: LaserScan, stamp: float, sweep: float) -> Scan:
        base = self._robot.lookup(self._inputs.frame, stamp)
        last_base = self._robot.lookup(self._inputs.frame, stamp + sweep) if sweep else base
        mount, is_upside_down = self._lidar_mount(frame_of(message.header), stamp)
        sense = -1 if is_upside_down else 1
        return Scan(
            sensor=compose(base, mount),
            base=base,
            angle_min=sense * message.angle_min,
            angle_increment=sense * message.angle_increment,
            range_min=message.range_min,
            range_max=message.range_max,
            ranges=np.frombuffer(message.ranges, np.float32).astype(float),
            last_sensor=compose(last_base, mount),
        )

    def _placed_cloud(self, message: CloudMessage) -> Cloud:
        base = self._robot.lookup(self._inputs.frame, message.stamp)
        return Cloud(base, self._mount(message.frame, message.stamp), message.points)

    def _mount(self, frame: str, stamp: float) -> np.ndarray:
        settings = self._inputs.settings
        base = settings.robot_base_frame.lstrip("/")
        return self._frames.lookup_matrix(base, frame, settings.pose_timeout, stamp)

    def _lidar_mount(self, frame: str, stamp: float) -> tuple[Pose, bool]:
        """And whether it is upside down. Once TF has had it, `scan_offset` is no substitute."""
        settings = self._inputs.settings
        needs_tf = settings.start_source == "tf" or frame in self._lidars_in_tf
        if frame == settings.robot_base_frame.lstrip("/") and not needs_tf:
            return settings.scan_offset, False
        try:
            mount = self._mount(frame, stamp)
        except TransformError:
            if needs_tf:
                raise
            return settings.scan_offset, False
        self._lidars_in_tf.add(frame)
        yaw = math.atan2(mount[1, 0], mount[0, 0])
        return (mount.item(0, 3), mount.item(1, 3), yaw), mount.item(2, 2) < 0
