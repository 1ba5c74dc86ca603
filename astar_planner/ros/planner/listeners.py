"""The node's subscriptions and parameters, converted for `Inputs`."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from astar_planner.formats.geojson import load_graph
from astar_planner.formats.zones import load_zones
from astar_planner.model.geometry import Pose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.feeds import FileFeed, GridFeed
from astar_planner.replanning.sensing.inputs import Inputs
from astar_planner.replanning.sensing.snapshot import Snapshot, SteadyTime
from astar_planner.ros.io.frames import Frames
from astar_planner.ros.io.grid_listener import GridListener
from astar_planner.ros.io.robot_pose import RobotPose
from astar_planner.ros.io.sensor_listener import SensorListener


class Listeners:
    """`on_change` is called after each map, mask or reading, and `on_pose` after each pose."""

    def __init__(
        self, node: Node, on_change: Callable[[], object], on_pose: Callable[[], None]
    ) -> None:
        self._node = node
        topics = map(node.resolve_topic_name, ("map", "keepout_mask"))
        self.inputs = inputs = Inputs(self, *topics)
        self.frames = Frames(node)
        self._time = SteadyTime()
        self._robot = RobotPose(node, self.frames, lambda: inputs.settings, on_pose)
        listen = partial(GridListener, node, now=self.now, on_change=on_change)
        listen("map", inputs.map, may_be_nav2s=True)
        listen("keepout_mask", inputs.mask)
        self._sensors = SensorListener(node, inputs, self.frames, self._robot, on_change)

    def configure(self, settings: NodeSettings) -> None:
        """ValueError, with nothing changed, if the settings do not suit the map or the files."""
        inputs = self.inputs
        lanes = _feed_for(settings.route_graph, load_graph, inputs.lanes)
        zones = _feed_for(settings.zones, load_zones, inputs.zones)
        scan_topics = self._resolved(settings.scan_topics if settings.use_scan else ())
        cloud_topics = self._resolved(settings.cloud_topics)
        if shared := set(scan_topics) & set(cloud_topics):
            raise ValueError(f"{min(shared)} is in both scan_topics and cloud_topics")
        inputs.configure(settings)
        inputs.lanes = lanes
        inputs.zones = zones
        self._sensors.listen(scan_topics, cloud_topics)

    def now(self) -> float:
        # Under use_sim_time with no /clock, a goal must still time out.
        return self._time.advance(self.frames.now() or time.monotonic())

    def snapshot(self) -> Snapshot:
        now = self.now()
        self._sensors.deliver(now)
        return self.inputs.snapshot(now)

    def feed_on(self, topic: str) -> GridFeed | None:
        """The grid that a message on this topic would have changed."""
        feeds = self.inputs.map, self.inputs.mask
        return next(
            (each for each in feeds if topic in (each.topic, f"{each.topic}_updates")), None
        )

    def _resolved(self, topics: tuple[str, ...]) -> list[str]:
        try:
            return [self._node.resolve_topic_name(topic) for topic in topics]
        except RuntimeError:
            raise ValueError(f"{list(topics)} holds a name that no topic can have") from None

    # The snapshots' `Localisation`

    def robot(self, frame: str) -> Pose:
        return self._robot.lookup(frame)

    def express(self, pose: Pose, source: str, target: str) -> Pose:
        return self.frames.express(pose, source, target, self.inputs.settings.pose_timeout)


def _feed_for(name: str, load: Callable[[str], Any], old: FileFeed | None) -> FileFeed:
    return old if old and old.name == name else FileFeed(name, load, may_wait=old is None)
