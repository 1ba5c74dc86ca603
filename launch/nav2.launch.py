"""The planner beside a stock Nav2: it plans on the global costmap, when the behaviour tree asks."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

DEFAULTS = Path(get_package_share_directory("astar_planner"), "config", "planner.yaml")
REMAPPINGS = [
    ("map", "global_costmap/costmap"),
    # These two stay Nav2's.
    ("goal_pose", "astar_planner/goal_pose"),
    ("plan", "astar_planner/plan"),
    # Nav2 keeps TF inside the robot's namespace.
    ("/tf", "tf"),
    ("/tf_static", "tf_static"),
]


def planner(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    params_file = Path(given["params_file"]).expanduser().resolve(strict=True)
    overrides = {"map_is_costmap": True, "serve_nav2_actions": True}
    if given["use_sim_time"]:
        overrides["use_sim_time"] = given["use_sim_time"].lower() == "true"
    node = Node(
        package="astar_planner",
        executable="planner_node",
        name="astar_planner",
        namespace=given["namespace"],
        parameters=[params_file, overrides],
        remappings=REMAPPINGS,
        output="screen",
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "params_file", default_value=str(DEFAULTS), description="The planner's parameters."
            ),
            DeclareLaunchArgument("namespace", default_value="", description="Nav2's namespace."),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                description="Follow /clock. Overrides params_file unless it is empty.",
                choices=["", "true", "false", "True", "False"],
            ),
            OpaqueFunction(function=planner),
        ]
    )
