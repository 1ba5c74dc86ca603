"""A robot in Gazebo (Harmonic or later), with the planner, the follower and RViz."""

import shutil
from pathlib import Path
from typing import NamedTuple

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    AppendEnvironmentVariable,
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

PACKAGE = "astar_planner"
SHARE = Path(get_package_share_directory(PACKAGE))
LIDAR_HEIGHT = "0.25"  # as in worlds/models/sensors.sdf
# A launch that is terminated or killed does not end its processes, so the kernel must.
END_WITH_LAUNCH = "setpriv --pdeathsig TERM"


class Robot(NamedTuple):
    params_file: str
    world: str
    map: str


ROBOTS = {
    "round": Robot("planner.yaml", "office.sdf", "office.yaml"),
    "amr": Robot("amr.yaml", "office_amr.sdf", "office.yaml"),
    "forklift": Robot("forklift.yaml", "stockroom.sdf", "stockroom.yaml"),
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        (
            "robot",
            "round",
            "The forklift is in a stockroom, the others in an office.",
            list(ROBOTS),
        ),
        ("params_file", "", "Parameters of your own, in place of that robot's.", None),
        ("headless", "false", "Whether to hide Gazebo's window.", None),
        ("rviz", "true", "Whether to open RViz.", None),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in arguments
    ]
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=_everything)])])


def _everything(context: LaunchContext) -> list[Action]:
    if not shutil.which("gz") or "ros_gz_bridge" not in get_packages_with_prefixes():
        raise RuntimeError(
            "Gazebo or its bridge is not installed: run `sudo apt install ros-$ROS_DISTRO-ros-gz`, "
            "or use demo.launch.py, which needs no Gazebo"
        )
    given = context.launch_configurations
    robot = ROBOTS[given["robot"]]
    params_file = Path(given["params_file"] or SHARE / "config" / robot.params_file).expanduser()
    planner = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(SHARE / "launch/planner.launch.py")),
        launch_arguments={
            "map": str(SHARE / "maps" / robot.map),
            "params_file": str(params_file),
            "namespace": "",
            "start_source": "odom",
            "use_scan": "true",
            "use_sim_time": "true",
        }.items(),
    )
    bridged = {"config_file": str(SHARE / "config/gazebo_bridge.yaml")}
    lidar_mount = ["--frame-id", "base_link", "--child-frame-id", "lidar", "--z", LIDAR_HEIGHT]
    return [
        SetLaunchConfiguration("launch-prefix", END_WITH_LAUNCH),
        planner,  # first, since it checks its files and RViz before anything starts
        _node(PACKAGE, "follower_node", params_file, {"start_source": "odom"}),
        _node("ros_gz_bridge", "parameter_bridge", bridged),
        _node("tf2_ros", "static_transform_publisher", arguments=lidar_mount),
        AppendEnvironmentVariable("GZ_SIM_RESOURCE_PATH", str(SHARE / "worlds/models")),
        *_gazebo(context, SHARE / "worlds" / robot.world),
    ]


def _gazebo(context: LaunchContext, world: Path) -> list[Action]:
    """The server and the window, each as a child of the launch.

    ros_gz_sim's launch file puts a shell in between, and a launch that ends signals only that.
    """
    server = ["-s", "-r", str(world)]
    if IfCondition(LaunchConfiguration("headless")).evaluate(context):
        parts = [[*server, "--headless-rendering"]]
    else:
        parts = [server, ["-g"]]
    return [
        ExecuteProcess(cmd=["gz", "sim", *part], name="gazebo", output="screen", on_exit=Shutdown())
        for part in parts
    ]


def _node(package: str, executable: str, *parameters: object, **options: object) -> Action:
    return Node(
        package=package,
        executable=executable,
        exec_name=executable,  # or the log would name it after the launch prefix
        parameters=[*parameters, {"use_sim_time": True}],
        output="screen",
        on_exit=Shutdown(),
        **options,
    )
