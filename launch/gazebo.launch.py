"""The office in Gazebo (Harmonic or later), with the planner, the follower and RViz."""

import shlex
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

PACKAGE = "astar_planner"
SHARE = Path(get_package_share_directory(PACKAGE))
LIDAR_HEIGHT = "0.25"  # as in worlds/robot.sdf
ROBOTS = {"round": ("office.sdf", "planner.yaml"), "amr": ("office_amr.sdf", "amr.yaml")}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        ("robot", "round", "amr is 1.0 m long and 0.6 m wide.", list(ROBOTS)),
        ("params_file", "", "The planner's parameters, in place of that robot's.", None),
        ("headless", "false", "Whether to hide Gazebo's window.", None),
        ("rviz", "true", "Whether to open RViz.", None),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in arguments
    ]
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=_everything)])])


def _everything(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    world, params_file = ROBOTS[given["robot"]]
    planner = _include(
        SHARE / "launch/planner.launch.py",
        map=str(SHARE / "maps/office.yaml"),
        params_file=given["params_file"] or str(SHARE / "config" / params_file),
        namespace="",
        start_source="odom",
        use_scan="true",
        use_sim_time="true",
    )
    follower = _node(PACKAGE, "follower_node", start_source="odom")
    return [*_simulator(context, SHARE / "worlds" / world), planner, follower]


def _simulator(context: LaunchContext, world: Path) -> list[Action]:
    gz_sim, _bridge = map(_require, ("ros_gz_sim", "ros_gz_bridge"))
    gz_args = ["-r", str(world)]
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


def _include(path: Path, **arguments: str) -> Action:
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
