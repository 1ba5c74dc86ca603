"""The settings that a running Nav2 implies, from its parameters and the footprint in use."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astar_planner.footprint import Points
from astar_planner.node_settings import NodeSettings
from astar_planner.settings import Settings

Values = Mapping[str, Any]  # by dotted name

# The last parts of the names that are read. Nav2 answers nothing if asked for one with no value.
WANTED = re.compile(
    r"(.*\.)?((planner_|controller_)?plugins?|primary_controller|use_sim_time|robot_base_frame"
    r"|footprint_padding|(update|publish)_frequency|always_send_full_costmap"
    r"|rolling_window|map_topic|enabled|default_server_timeout|tolerance|allow_\w+|reverse_penalty"
    r"|use_final_approach_orientation|goal_heading_mode|lattice_filepath|motion_model\w*"
    r"|min\w*_turning_r\w*|vx_min|vy_max|min_vel_x|max_vel_y|\w*lookahead_dist)"
)
DEFAULTS = NodeSettings()
NAVFN_COST_MULTIPLIER = 4.0  # a cell costs it 50 + 0.8 * cost, and cost reaches 252
MPPI_STEERING_RESERVE = 0.4  # it runs wide of tighter bends, and stalls; more lengthens paths
COSTMAPS_TO_WAIT = 4  # a clear can take two, and a busy machine is late
DISC_CORNERS = 16  # Nav2 draws a robot_radius so
OUTLINE_NOISE = 0.003  # metres; less follows finer changes, and mistakes rounding for one


class Nav2(NamedTuple):
    """The parameters of its nodes."""

    costmap: Values
    planner: Values
    controller: Values


class Abilities(NamedTuple):
    """What a plugin says of the base. None where it says nothing."""

    reverses: bool | None = None
    sidesteps: bool | None = None
    turning_radius: float = 0.0
    lookahead: float = DEFAULTS.lookahead_distance
    stops_to_turn: bool = True
    steering_distance: float = DEFAULTS.steering_distance
    steering_reserve: float = DEFAULTS.steering_reserve


def settings_for(nav2: Nav2, outline: Points, planner_id: str, own: Values) -> dict[str, Any]:
    """`outline` is the padded footprint in the base frame. The user's `own` settings win."""
    planners = plugins(nav2.planner, "planner_plugins")
    plugin = _chosen(planners, planner_id, "GridBased")
    controllers = plugins(nav2.controller, "controller_plugins")
    controller = _of_controller(_chosen(controllers, "FollowPath"))
    # A tree may pick any controller, so a path must suit them all.
    everyone = [_of_planner(plugin), *map(_of_controller, controllers.values())]

    body = _body(outline, max(nav2.costmap["footprint_padding"], 0.0))
    footprint = own.get("footprint", "" if "robot_radius" in own else body["footprint"])
    radius = own.get("minimum_turning_radius", max(each.turning_radius for each in everyone))
    # A disc that turns on the spot gains nothing by other motions, and would lose the grid search.
    is_shaped = bool(footprint or radius)
    heading_mode = plugin.get("goal_heading_mode")
    is_navfn = _kind(plugin) == "NavfnPlanner"
    multiplier = NAVFN_COST_MULTIPLIER if is_navfn else DEFAULTS.cost_travel_multiplier
    return body | {
        "footprint": footprint,
        "minimum_turning_radius": radius,
        "steering_distance": controller.steering_distance,
        "steering_reserve": max(each.steering_reserve for each in everyone),
        "allow_reversing": is_shaped and _agree([each.reverses for each in everyone]),
        "allow_sideways": is_shaped and not radius and _agree([e.sidesteps for e in everyone]),
        "reverse_penalty": max(plugin.get("reverse_penalty", DEFAULTS.reverse_penalty), 1.0),
        "lookahead_distance": controller.lookahead,
        "stops_to_turn": all(each.stops_to_turn for each in everyone),
        "goal_tolerance": plugin.get("tolerance", 0.0),
        "allow_unknown": plugin.get("allow_unknown", True),
        "use_final_approach_orientation": heading_mode == "ALL_DIRECTION"
        or plugin.get("use_final_approach_orientation", False),
        "bidirectional_goal": heading_mode == "BIDIRECTIONAL",
        "use_via_headings": _kind(plugin) in ("SmacPlannerHybrid", "SmacPlannerLattice"),
        "cost_travel_multiplier": multiplier,
        "robot_base_frame": nav2.costmap["robot_base_frame"].lstrip("/"),
        **own,
    }


def costmap_timeout(costmap: Values) -> float:
    updates = costmap["update_frequency"]
    publications = costmap["publish_frequency"]
    if min(updates, publications) <= 0:
        raise ValueError(
            "the global costmap is never published: "
            "set its update_frequency and publish_frequency above 0"
        )
    period = (updates // publications + 1) / updates  # it waits for the next update
    return max(COSTMAPS_TO_WAIT * period, DEFAULTS.costmap_timeout)


def describe(settings: Settings) -> str:
    body = f"a disc of radius {settings.robot_radius:g} m"
    if settings.polygon is not None:
        length, width = np.ptp(settings.polygon, axis=0)
        body = f"a polygon of {length:.2f} x {width:.2f} m"
    radius = settings.minimum_turning_radius
    turning = f"turns no tighter than {radius:g} m" if radius else "turns on the spot"
    gears = "may reverse" if settings.allow_reversing else "drives forwards"
    sideways = ", moves sideways" if settings.allow_sideways else ""
    return f"{body} that {turning}{sideways} and {gears}"


def plugins(server: Values, listed_in: str) -> dict[str, Values]:
    return {name: _under(server, name) for name in server.get(listed_in) or ()}


def static_map_name(costmap: Values) -> str | None:
    """The last part of the topic that its static layer asks for. None if it has no such layer."""
    for layer in plugins(costmap, "plugins").values():
        if _kind(layer) == "StaticLayer" and layer.get("enabled", True):
            return (layer.get("map_topic") or costmap.get("map_topic", "map")).rpartition("/")[2]
    return None


def _body(outline: Points, padding: float) -> dict[str, Any]:
    corners = np.sign(outline) * np.maximum(np.abs(outline) - padding, 0)  # Nav2 pads each axis
    reaches = np.hypot(*corners.T)
    is_disc = len(corners) == DISC_CORNERS and np.ptp(reaches) < 2 * OUTLINE_NOISE
    return {
        "robot_radius": round(float(reaches.max()) + padding, 3),
        "footprint": "" if is_disc else json.dumps(corners.round(3).tolist()),
        "footprint_padding": round(padding, 3),
    }


def _of_planner(plugin: Values) -> Abilities:
    if _kind(plugin) == "SmacPlannerHybrid":
        reverses = plugin["motion_model_for_search"] == "REEDS_SHEPP"
        return Abilities(reverses, False, plugin["minimum_turning_radius"])
    if _kind(plugin) == "SmacPlannerLattice":
        model, radius = _lattice(plugin["lattice_filepath"])
        least_radius = radius if model == "ackermann" else 0.0
        return Abilities(plugin["allow_reverse_expansion"], model == "omni", least_radius)
    return Abilities()


def _of_controller(plugin: Values) -> Abilities:
    kind = _kind(plugin)
    if kind == "RotationShimController":  # from Lyrical on, the primary has names of its own
        beside = {**plugin, "plugin": plugin.get("primary_controller", "")}
        return _of_controller(_under(plugin, "primary_controller") or beside)
    if kind == "MPPIController":
        name = plugin["motion_model"]
        model = plugin.get(f"{name}.plugin", name)  # a plugin from Lyrical on
        radius = plugin.get(
            f"{name}.min_turning_r", plugin.get("AckermannConstraints.min_turning_r")
        )
        sidesteps = "Omni" in model and plugin["vy_max"] > 0
        return Abilities(
            reverses=plugin["vx_min"] < 0,
            sidesteps=sidesteps,
            turning_radius=radius if "Ack" in model else 0.0,
            lookahead=0.0,
            steering_distance=0.0,  # it follows a step in curvature, and gradual ones add cusps
            steering_reserve=MPPI_STEERING_RESERVE,
        )
    if kind == "DWBLocalPlanner":
        return Abilities(plugin["min_vel_x"] < 0, plugin["max_vel_y"] > 0, lookahead=0.0)
    if kind == "RegulatedPurePursuitController":
        is_scaled = plugin["use_velocity_scaled_lookahead_dist"]
        lookahead = plugin["max_lookahead_dist" if is_scaled else "lookahead_dist"]
        return Abilities(plugin["allow_reversing"], False, 0.0, lookahead, stops_to_turn=False)
    if kind == "GracefulController":
        return Abilities(plugin["allow_backward"], False)
    return Abilities(plugin.get("allow_reversing"))


@cache
def _lattice(file: str) -> tuple[str, float]:
    try:
        about = json.loads(Path(file).read_bytes())["lattice_metadata"]
        return about["motion_model"], float(about["turning_radius"])
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"lattice_filepath {file} is not a Smac lattice: {error!r}") from None


def _chosen(by_id: dict[str, Values], *ids: str) -> Values:
    return next((by_id[name] for name in (*ids, *by_id) if name in by_id), {})


def _agree(answers: list[bool | None]) -> bool:
    return True in answers and False not in answers


def _kind(plugin: Values) -> str:
    return re.split("[:/]", plugin.get("plugin", ""))[-1]  # Humble writes a slash


def _under(values: Values, prefix: str) -> Values:
    names = [name for name in values if name.startswith(f"{prefix}.")]
    return {name[len(prefix) + 1 :]: values[name] for name in names}
