"""The planner node's parameters: the library's settings, and those that only a node needs."""

from dataclasses import dataclass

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


@dataclass(frozen=True, kw_only=True)
class NodeSettings(ReplanSettings, PoseSettings, Settings):
    use_scan: bool = option(False, "Mark the obstacles that `scan` shows.")
    scan_offset: tuple[float, float, float] = option(
        (0.0, 0.0, 0.0), "The lidar's x, y and yaw on the robot, where TF does not have it."
    )
    scan_persistence: float = option(
        10.0, "A mark that has been out of sight for this long expires.", unit="s", limits=(0, 1e6)
    )
    scan_timeout: float = option(
        1.0,
        "A lidar with no usable scan for this long stops the robot.",
        unit="s",
        limits=(0.01, 86400),
    )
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
