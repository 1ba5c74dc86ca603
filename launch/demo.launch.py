"""The office, the planner, the follower, a kinematic robot and RViz."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

PACKAGE = "astar_planner"
SHARE = Path(get_package_share_directory(PACKAGE))
ROBOTS = {"round": "planner", "amr": "amr", "forklift": "forklift", "car": "car", "omni": "omni"}
# A launch that is terminated or killed does not end its processes, so the kernel must.
END_WITH_LAUNCH = "setpriv --pdeathsig TERM"

ARGUMENTS = [
    (
        "map",
        str(SHARE / "maps/office.yaml"),
        "The map file. The robot starts at (0, 0); 2D Pose Estimate moves it.",
        None,
    ),
    ("robot", "round", "Which of the parameter files in config/ describes it.", list(ROBOTS)),
    ("params_file", "", "The parameters of a robot of your own, in place of those.", None),
    ("namespace", "", "The namespace of every node.", None),
    ("namespace_tf", "false", "Keep /tf inside that namespace, as Nav2 does.", None),
    ("rviz", "true", "Whether to open RViz.", None),
]


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    params_file = given["params_file"] or str(SHARE / f"config/{ROBOTS[given['robot']]}.yaml")
    tf = [("/tf", "tf"), ("/tf_static", "tf_static")] * (given["namespace_tf"].lower() == "true")

    def node(executable: str, *parameters: object) -> Node:
        return Node(
            package=PACKAGE,
            executable=executable,
            exec_name=executable,  # or the log would name it after a launch prefix
            namespace=given["namespace"],
            parameters=[Path(params_file).expanduser(), *parameters],
            remappings=tf,
            output="screen",
            on_exit=Shutdown(),
        )

    planner = IncludeLaunchDescription(  # which reads map, rviz and the namespace for itself
        PythonLaunchDescriptionSource(str(SHARE / "launch/planner.launch.py")),
        launch_arguments={"params_file": params_file, "start_source": "odom"}.items(),
    )
    return [
        SetLaunchConfiguration("launch-prefix", END_WITH_LAUNCH),
        planner,
        node("follower_node", {"start_source": "odom"}),
        node("robot_node"),
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in ARGUMENTS
    ]
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=nodes)])])
