"""Nav2, from its bringup or your own launch file, with this planner answering for planner_server.

Every other argument, such as `map`, goes on to that launch file.
"""

import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO, OnProcessStart, OnShutdown
from launch.events import matches_action
from launch.events.process import ProcessExited, ProcessIO, ProcessStarted, SignalProcess
from launch.frontend.parse_substitution import parse_substitution
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch.utilities import perform_substitutions
from launch_ros.actions import Node

from astar_planner.formats.nav2_parameters import (
    ParameterFile,
    adapt_to_planner,
    missing_arguments,
    own_settings,
)

FROM_NAV2 = "Empty means what Nav2's launch file says."
ARGUMENTS = {
    "launch_file": "Your launch file for Nav2. Empty means nav2_bringup's bringup_launch.py.",
    "params_file": f"Nav2's parameters. {FROM_NAV2}",
    "planner_params_file": "The planner's own parameters, which override those taken from Nav2.",
    "namespace": f"Nav2's namespace. {FROM_NAV2}",
    "namespace_tf": "false if Nav2 keeps /tf outside its namespace.",
}
BAD_INPUT = 2  # the exit status of a node that refuses its parameters
PLANNER_IS_UP = b"The planner is up"  # what the standby node prints
UNDER_NAV2 = {"map_is_costmap": True, "serve_nav2_actions": True, "serve_navigation_actions": False}

ACTIONS = "compute_path_to_pose", "compute_path_through_poses"
# Before rcl 9.2.8, planner_server's cannot be remapped by their names.
ACTION_PARTS = [
    f"{action}/_action/{part}"
    for action in ACTIONS
    for part in ("send_goal", "get_result", "cancel_goal", "feedback", "status")
]
# The planner passes these on to the costmap, and so knows when to wait for an update.
CLEARS = [
    f"clear_{part}_global_costmap" for part in ("entirely", "around", "except", "around_pose")
]
PLANNER_SERVER_ASIDE = [
    *((f"planner_server:{name}", f"~/{name}") for name in ACTION_PARTS),
    *((f"global_costmap:{name}", f"~/{name}") for name in CLEARS),
]
RELAYED = [(f"~/{name}", f"global_costmap/{name}") for name in CLEARS]
TF_IN_NAMESPACE = [("/tf", "tf"), ("/tf_static", "tf_static")]
REMAPPINGS = [
    *((f"~/{name}", name) for name in ACTIONS),
    *RELAYED,
    ("map", "global_costmap/costmap"),
    ("~/action_path", "plan"),
    *((topic, f"~/{topic}") for topic in ("goal_pose", "goal_poses", "plan")),
]


def switch(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    for name in ARGUMENTS:
        if not given[name]:
            del given[name]
    own_launch_file = given.pop("launch_file", None)
    source = nav2_source(context, own_launch_file)
    folder = TemporaryDirectory(prefix="astar_planner_")
    planner_file = write_parameters(context, Path(folder.name))
    has_own_tf = given.get("namespace_tf", "true").lower() == "true"

    def node(executable: str, **options: object) -> Node:
        return Node(
            package="astar_planner",
            executable=executable,
            namespace=given.get("namespace") or None,
            output="screen",
            respawn=True,
            respawn_delay=0.5,
            **options,
        )

    def on_exit(event: ProcessExited, later: LaunchContext) -> Action | None:
        if later.is_shutdown:
            return None
        if event.returncode == BAD_INPUT:
            return Shutdown(reason="the planner refused its parameters")
        tell = SignalProcess(signal_number=signal.SIGUSR1, process_matcher=matches_action(standby))
        return EmitEvent(event=tell)

    standby = node("nav2_standby_node", remappings=RELAYED)
    remappings = REMAPPINGS + TF_IN_NAMESPACE if has_own_tf else REMAPPINGS
    planner = node(
        "planner_node", parameters=[planner_file], remappings=remappings, on_exit=on_exit
    )
    # Nav2's bringup fails for good if the actions are late, so it starts once they are up.
    pending = [nav2_group(source, dict(given), scoped=own_launch_file is None)]

    def on_stdout(event: ProcessIO) -> Action | None:
        is_due = PLANNER_IS_UP in event.text and not context.is_shutdown
        return pending.pop() if pending and is_due else None

    def on_start(event: ProcessStarted, _later: LaunchContext) -> list[Action] | None:
        remedy = missing_arguments(event.cmd, planner.expanded_node_namespace, has_own_tf)
        reason = f"Nav2 runs where the planner cannot reach it: add {remedy}"
        return [LogInfo(msg=reason), Shutdown(reason=reason)] if remedy else None

    handlers = [
        OnProcessIO(target_action=standby, on_stdout=on_stdout),
        OnProcessStart(on_start=on_start),
        OnShutdown(on_shutdown=lambda *_: folder.cleanup()),
    ]
    return [*map(RegisterEventHandler, handlers), standby, planner]


def nav2_source(context: LaunchContext, file: str | None) -> AnyLaunchDescriptionSource:
    """Also gives its arguments their defaults, since the planner must agree with them."""
    file = file or f"{get_package_share_directory('nav2_bringup')}/launch/bringup_launch.py"
    path = Path(file).expanduser().absolute()
    if not path.is_file():
        raise RuntimeError(f"launch_file {path} is not a file: give its whole path")
    source = AnyLaunchDescriptionSource(str(path))
    context.extend_locals(  # for defaults that are relative to that file
        {"current_launch_file_path": str(path), "current_launch_file_directory": str(path.parent)}
    )
    if "namespace" in context.launch_configurations:
        context.launch_configurations.setdefault("use_namespace", "true")  # Jazzy needs both
    for entity in source.get_launch_description(context).entities:
        if isinstance(entity, DeclareLaunchArgument):
            entity.visit(context)
    return source


def write_parameters(context: LaunchContext, folder: Path) -> str:
    """Returns the planner's file. Nav2's `params_file`, if it has one, becomes an adapted copy."""
    given = context.launch_configurations
    namespace = given.get("namespace", "").strip("/")

    def expand(text: str) -> str:
        text = text.replace("<robot_namespace>", f"/{namespace}")
        return perform_substitutions(context, parse_substitution(text)) if "$(" in text else text

    nav2, ours = (
        ParameterFile(Path(given[name]).expanduser(), namespace) if name in given else None
        for name in ("params_file", "planner_params_file")
    )
    settings = own_settings(nav2, ours) | UNDER_NAV2
    settings |= {name: expand(text) for name, text in settings.items() if isinstance(text, str)}
    files = {"planner.yaml": {"/**/astar_planner": {"ros__parameters": settings}}}
    if nav2:
        adapt_to_planner(nav2)
        files["nav2.yaml"] = nav2.tree
        given["params_file"] = str(folder / "nav2.yaml")
    for name, tree in files.items():
        (folder / name).write_text(yaml.safe_dump(tree, sort_keys=False, width=float("inf")))
    return str(folder / "planner.yaml")


def nav2_group(source: AnyLaunchDescriptionSource, arguments: dict, scoped: bool) -> GroupAction:
    """It runs after our scope has ended, so it brings its `arguments` along.

    A user's file is not scoped, since its own event handlers may need them later still.
    """
    arguments["ros_remaps"] = [*arguments.get("ros_remaps", []), *PLANNER_SERVER_ASIDE]

    def restore(context: LaunchContext) -> None:
        if scoped:
            context.launch_configurations.clear()
        context.launch_configurations.update(arguments)

    texts = [(name, value) for name, value in arguments.items() if isinstance(value, str)]
    include = IncludeLaunchDescription(source, launch_arguments=texts)  # or required ones fail
    return GroupAction([OpaqueFunction(function=restore), include], scoped=scoped)


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in ARGUMENTS.items()
    ]
    # Outside a group, our arguments would reach every launch file that is included later.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=switch)])])
