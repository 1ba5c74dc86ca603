"""The planner node's parameters: the library's settings, and those that only a node needs."""

from dataclasses import dataclass
from typing import Any

from astar_planner.options import Checked, option
from astar_planner.settings import Settings


@dataclass(frozen=True, kw_only=True)
class PoseSettings(Checked):
    start_source: str = option(
        "tf", "Where the robot's pose comes from.", choices=("tf", "odom", "initialpose")
    )
    robot_base_frame: str = option("base_link", "The robot's frame in TF.")
    pose_timeout: float = option(
        2.0, "A pose or transform older than this is stale.", unit="s", limits=(0.01, 86400)
    )


@dataclass(frozen=True, kw_only=True)
class ReplanSettings(Checked):
    arrival_distance: float = option(
        0.05, "The goal is reached this near the path's end.", unit="m", limits=(0, 100)
    )
    arrival_angle: float = option(
        0.1, "The goal is reached this near its heading.", unit="rad", limits=(0, 4)
    )
    patience: float = option(
        60.0,
        "How long a goal waits for a way to open, or for the robot to make progress.",
        unit="s",
        limits=(0, 1e6),
    )
    detour_wait: float = option(
        5.0,
        "How long the robot waits for a live obstacle to clear before it takes a much longer way.",
        unit="s",
        limits=(0, 1e6),
    )
    skip_blocked_waypoints: bool = option(
        False, "Go on past a waypoint that cannot be reached, and report it."
    )


def _topic_names(given: Any) -> tuple[str, ...]:
    """ROS gives None for an empty list, which has no type, so its users also write [""]."""
    names = [given] if isinstance(given, str) else given or []
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)):
        raise ValueError(f"must be a list of topics, not {given!r}")
    return tuple(filter(None, names))


@dataclass(frozen=True, kw_only=True)
class SensorSettings(Checked):
    use_scan: bool = option(False, "Mark the obstacles that the lidars see.")
    scan_topics: tuple[str, ...] = option(
        ("scan",), "The lidars' topics, with use_scan. Each must deliver.", parse=_topic_names
    )
    cloud_topics: tuple[str, ...] = option(
        (), "PointCloud2 topics whose obstacles are marked. Each must deliver.", parse=_topic_names
    )
    scan_offset: tuple[float, float, float] = option(
        (0.0, 0.0, 0.0), "The lidar's x, y and yaw on the robot, where TF does not have it."
    )
    scan_invalid_is_free: bool = option(
        False, "The lidar says 0 or NaN where nothing is in range, so such a beam is free."
    )
    scan_persistence: float = option(
        10.0,
        "The robot may go and look again at a mark that has been out of sight for this long.",
        unit="s",
        limits=(0, 1e6),
    )
    scan_timeout: float = option(
        1.0,
        "A sensor with no usable scan or cloud for this long stops the robot.",
        unit="s",
        limits=(0.01, 86400),
    )
    obstacle_max_range: float = option(
        3.0, "Hits further from the sensor clear marks but make none.", unit="m", limits=(0.1, 50)
    )
    min_obstacle_height: float = option(
        0.1, "A cloud's points below this are the floor.", unit="m", limits=(-100, 100)
    )
    max_obstacle_height: float = option(
        2.0, "The robot passes under a cloud's points above this.", unit="m", limits=(-100, 100)
    )
    body_radius: float = option(
        0.17,
        "Without a footprint: hits within this, and robot_radius, are the robot itself.",
        unit="m",
        limits=(0, 100),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.use_scan and not self.scan_topics:
            raise ValueError("scan_topics must name a topic while use_scan is set")
        if self.min_obstacle_height >= self.max_obstacle_height:
            raise ValueError("min_obstacle_height must be below max_obstacle_height")


@dataclass(frozen=True, kw_only=True)
class NodeSettings(SensorSettings, ReplanSettings, PoseSettings, Settings):
    costmap_timeout: float = option(
        5.0,
        "With map_is_costmap: no costmap for this long, or no update after a clear, is a fault.",
        unit="s",
        limits=(0.01, 1e6),
    )
    use_keepout_mask: bool = option(False, "Plan nothing until a mask has come on `keepout_mask`.")
    route_graph: str = option("", "A GeoJSON file of lanes to follow, in the map's frame.")
    zones: str = option("", "A GeoJSON file of one-way and costly zones, in the map's frame.")
    serve_nav2_actions: bool = option(False, "Serve Nav2's two planning actions.")
    serve_navigation_actions: bool = option(
        False, "Serve NavigateToPose and NavigateThroughPoses, for a robot without Nav2."
    )

    def for_planner(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.options()})
