"""The office in Gazebo (Harmonic or later), with the planner, the follower and RViz."""

import shlex
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

PACKAGE = "astar_planner"
SHARE = Path(get_package_share_directory(PACKAGE))
LIDAR_HEIGHT = "0.25"  # as in worlds/robot.sdf


def generate_launch_description() -> LaunchDescription:
    planner = _include(
        SHARE / "launch/planner.launch.py",
        map=str(SHARE / "maps/office.yaml"),
        rviz=LaunchConfiguration("rviz"),
        start_source="odom",
        use_scan="true",
        use_sim_time="true",
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "headless", default_value="false", description="Whether to hide Gazebo's window."
            ),
            DeclareLaunchArgument(
                "rviz", default_value="true", description="Whether to open RViz."
            ),
            OpaqueFunction(function=_simulator),
            planner,
            _node(PACKAGE, "follower_node", start_source="odom"),
        ]
    )


def _simulator(context: LaunchContext) -> list[Action]:
    gz_sim, _bridge = map(_require, ("ros_gz_sim", "ros_gz_bridge"))
    gz_args = ["-r", str(SHARE / "worlds/office.sdf")]
    if IfCondition(LaunchConfiguration("headless")).evaluate(context):
        gz_args += ["-s", "--headless-rendering"]
    lidar_mount = ["--frame-id", "base_link", "--child-frame-id", "lidar", "--z", LIDAR_HEIGHT]
    return [
        _include(
            gz_sim / "launch/gz_sim.launch.py", gz_args=shlex.join(gz_args), on_exit_shutdown="true"
        ),
        _node(
            "ros_gz_bridge",
            "parameter_bridge",
            config_file=str(SHARE / "config/gazebo_bridge.yaml"),
        ),
        _node("tf2_ros", "static_transform_publisher", *lidar_mount),
    ]


def _require(package: str) -> Path:
    try:
        return Path(get_package_share_directory(package))
    except PackageNotFoundError:
        raise RuntimeError(
            f"{package} is not installed: run `sudo apt install ros-$ROS_DISTRO-ros-gz`, "
            "or use demo.launch.py, which needs no Gazebo"
        ) from None


def _include(path: Path, **arguments: str | LaunchConfiguration) -> Action:
    return IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(path)), launch_arguments=arguments.items()
    )


def _node(package: str, executable: str, *arguments: str, **parameters: str) -> Action:
    return Node(
        package=package,
        executable=executable,
        arguments=list(arguments),
        parameters=[{"use_sim_time": True, **parameters}],
        output="screen",
    )
