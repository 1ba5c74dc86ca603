"""The office, the planner, the follower, a kinematic robot and RViz."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

PACKAGE = "astar_planner"
SHARE = Path(get_package_share_directory(PACKAGE))


def generate_launch_description() -> LaunchDescription:
    planner = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(SHARE / "launch/planner.launch.py")),
        launch_arguments={
            "map": LaunchConfiguration("map"),
            "rviz": LaunchConfiguration("rviz"),
            "start_source": "odom",
        }.items(),
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "map",
                default_value=str(SHARE / "maps/office.yaml"),
                description="The map file. The robot starts at (0, 0); 2D Pose Estimate moves it.",
            ),
            DeclareLaunchArgument(
                "rviz", default_value="true", description="Whether to open RViz."
            ),
            planner,
            Node(
                package=PACKAGE,
                executable="follower_node",
                parameters=[{"start_source": "odom"}],
                output="screen",
            ),
            Node(package=PACKAGE, executable="robot_node", output="screen"),
        ]
    )
