"""The planner, with a map server, a keepout mask and RViz if they are asked for."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.event_handlers import OnShutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from astar_planner.formats.rviz import fitted_layout

CONFIG = Path(get_package_share_directory("astar_planner"), "config")
BOOLEANS = ["true", "false", "True", "False"]
BAD_INPUT = 2  # the exit status of a node that refuses its file or parameters
FROM_FILE = "Overrides params_file unless it is empty."

ARGUMENTS = [
    ("map", "", "A map file to serve. Without it, another node must publish `map`.", None),
    ("keepout_mask", "", "A map file whose occupied cells are keepout zones.", None),
    ("route_graph", "", f"A GeoJSON file of lanes to follow. {FROM_FILE}", None),
    ("zones", "", f"A GeoJSON file of one-way and costly zones. {FROM_FILE}", None),
    ("start_source", "", f"The robot's pose. {FROM_FILE}", ["", "tf", "odom", "initialpose"]),
    ("use_scan", "", f"Mark obstacles from `scan`. {FROM_FILE}", ["", *BOOLEANS]),
    ("cloud_topics", "", f"PointCloud2 topics, with commas between. {FROM_FILE}", None),
    ("use_sim_time", "", f"Follow /clock. {FROM_FILE}", ["", *BOOLEANS]),
    ("params_file", str(CONFIG / "planner.yaml"), "The planner's parameters.", None),
    ("namespace", "", "The namespace of every node.", None),
    ("namespace_tf", "false", "Keep /tf inside that namespace, as Nav2 does.", BOOLEANS),
    ("rviz", "false", "Start RViz.", BOOLEANS),
]


def end_on_bad_input(event: ProcessExited, _context: LaunchContext) -> list[Shutdown]:
    """Or a mistyped keepout mask would leave a planner running that knows no zones."""
    return [Shutdown(reason="a node refused its input")] if event.returncode == BAD_INPUT else []


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    # For a missing file launch would only warn, and the robot would get the defaults.
    params_file = Path(given["params_file"]).expanduser().resolve(strict=True)
    wants_rviz = given["rviz"].lower() == "true"
    if wants_rviz and "rviz2" not in get_packages_with_prefixes():
        raise RuntimeError(
            "RViz is missing: sudo apt install ros-$ROS_DISTRO-rviz2, or rviz:=false"
        )

    def texts(**values: str) -> dict[str, ParameterValue]:
        return {name: ParameterValue(text, value_type=str) for name, text in values.items() if text}

    def switch(name: str) -> dict[str, bool]:
        return {name: given[name].lower() == "true"} if given[name] else {}

    tf = [("/tf", "tf"), ("/tf_static", "tf_static")] * (given["namespace_tf"].lower() == "true")

    def node(
        package: str, executable: str, *parameters: object, remappings: list = tf, **options: object
    ) -> Node:
        return Node(
            package=package,
            executable=executable,
            exec_name=executable,  # or the log would name any launch-prefix
            namespace=given["namespace"],
            parameters=[each for each in (*parameters, switch("use_sim_time")) if each],
            remappings=remappings,
            output="screen",
            on_exit=end_on_bad_input,
            **options,
        )

    overrides = texts(**{name: given[name] for name in ("start_source", "route_graph", "zones")})
    if given["keepout_mask"]:
        overrides["use_keepout_mask"] = True  # so that nothing is planned before it arrives
    if given["cloud_topics"]:
        overrides["cloud_topics"] = [name.strip() for name in given["cloud_topics"].split(",")]
    parameters = params_file, overrides, switch("use_scan")
    # With a name, launch files the overrides under it, where they beat the file's own entries.
    started = [node("astar_planner", "planner_node", *parameters, name="astar_planner")]
    for topic in ("map", "keepout_mask"):
        if file := texts(yaml_filename=given[topic]):
            naming = {"name": f"{topic}_server", "remappings": [("map", topic)]}
            started.append(node("astar_planner", "map_server_node", file, **naming))
    if wants_rviz:
        layout = NamedTemporaryFile("w", prefix="astar_planner_", suffix=".rviz")  # noqa: SIM115
        context.register_event_handler(OnShutdown(on_shutdown=lambda *_: layout.close()))
        layout.write(fitted_layout(CONFIG / "planner.rviz", given["map"], given["keepout_mask"]))
        layout.flush()
        started.append(node("rviz2", "rviz2", arguments=["-d", layout.name]))
    if wants_rviz and given["start_source"] == "initialpose":
        # With no robot nothing publishes TF, and RViz would warn that it knows no frame.
        link = ["--frame-id", "map", "--child-frame-id", "map_origin"]
        started.append(node("tf2_ros", "static_transform_publisher", arguments=link))
    return started


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)
        for name, default, text, choices in ARGUMENTS
    ]
    # Outside a group, our arguments would reach every launch file that is included later.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=nodes)])])
