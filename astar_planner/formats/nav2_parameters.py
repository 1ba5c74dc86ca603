"""A Nav2 parameter file, read without ROS: the settings it implies, and what we change in it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from astar_planner.formats.parameter_file import applies_to
from astar_planner.node_settings import NodeSettings

PARAMETERS = "ros__parameters"
OURS, COSTMAP = "astar_planner", "global_costmap/global_costmap"
DEFAULT_PLUGIN_ID = "GridBased"  # the one that Nav2's trees ask for
# Nav2's defaults. A plugin of another type gets NavFn's.
TOLERANCES = {"SmacPlanner2D": 0.125, "SmacPlannerHybrid": 0.25, "SmacPlannerLattice": 0.25}
TOLERANCES |= {"ThetaStarPlanner": 0.0, "NavfnPlanner": 0.5}
NAVFN_COST_MULTIPLIER = 4.0  # a cell costs it 50 + 0.8 * cost, and cost reaches 252
DEFAULT_LATTICE: dict[str, Any] = {"motion_model": "ackermann", "turning_radius": 0.5}
UPDATES_TO_WAIT = 4  # a clear can take two, and a busy machine is late
# In ms. Nav2's 20 to acknowledge a goal is tight for Python on a busy machine.
LEAST_TIMEOUTS = {"default_server_timeout": 1000, "wait_for_service_timeout": 10_000}


class ParameterFile:
    """The parameters of the nodes in one namespace. `expand` resolves substitutions in text."""

    def __init__(self, path: Path, namespace: str = "", expand: Callable[[str], str] = str) -> None:
        self.path, self._namespace, self._expand = path, namespace.strip("/"), expand
        try:
            self.tree = yaml.safe_load(path.read_bytes()) or {}
        except (OSError, yaml.YAMLError) as error:
            raise ValueError(f"{path} cannot be read as a parameter file: {error}") from None

    def sections(self, node: str) -> dict[str, dict[str, Any]]:
        """The blocks that reach a node, by their key. Nav2's bringup may add the namespace."""
        names = f"/{node}", f"/{self._namespace}/{node}"
        return {
            key: block
            for key, block in _sections_under(self.tree, "")
            if any(applies_to(key, name) for name in names)
        }

    def own_blocks(self, node: str) -> list[dict[str, Any]]:
        """Those that name the node, and are not for every node."""
        name = node.rpartition("/")[2]
        return [block for key, block in self.sections(node).items() if key.endswith(f"/{name}")]

    def values(self, node: str) -> dict[str, Any]:
        return _merged(self.sections(node).values())

    def reader(self, node: str, prefix: str = "") -> Callable[[str, Any], Any]:
        """A function of a name and a default. It gives the value, in the default's type."""
        values = self.values(node)

        def read(name: str, default: Any) -> Any:
            value, kind = values.get(prefix + name, default), type(default)
            if isinstance(value, str):
                value = self._expand(value)
            try:
                return yaml.safe_load(str(value).lower()) if kind is bool else kind(value)
            except (TypeError, ValueError):
                raise ValueError(
                    f"{self.path}: {node}'s {prefix}{name} must be like {default!r}, not {value!r}"
                ) from None

        return read

    def set(self, node: str, name: str, value: Any) -> None:
        blocks = self.own_blocks(node)
        for block in blocks or [self.tree.setdefault(node, {}).setdefault(PARAMETERS, {})]:
            block[name] = value


def planner_settings(nav2: ParameterFile, ours: ParameterFile | None = None) -> dict[str, Any]:
    """Nav2's robot and planner as our parameters. Ours, in either file, override them."""
    if not any(map(nav2.own_blocks, (COSTMAP, "planner_server", "bt_navigator"))):
        raise ValueError(
            f"{nav2.path} sets up no Nav2 in this namespace: params_file is Nav2's "
            "parameter file, and the planner's own goes in planner_params_file"
        )
    given = _merged(nav2.own_blocks(OURS))
    if ours:
        if not ours.sections(OURS):
            raise ValueError(f"{ours.path} has nothing under '{OURS}: {PARAMETERS}:'")
        # A block for every node may hold names that are not ours, which the node would refuse.
        known = {*NodeSettings.options(), "use_sim_time", *_merged(ours.own_blocks(OURS))}
        given |= {name: value for name, value in ours.values(OURS).items() if name in known}
    settings = _robot(nav2) | _plugin(nav2) | _costmap_timeout(nav2)
    if "robot_radius" in given:
        settings.pop("footprint", None)  # or it would replace that radius
    return settings | given


def adapt_to_planner(nav2: ParameterFile) -> None:
    """Make Nav2 wait for another process, and show it each costmap that NavFn would see."""
    navigator, costmap = nav2.reader("bt_navigator"), nav2.reader(COSTMAP)
    for name, least in LEAST_TIMEOUTS.items():
        nav2.set("bt_navigator", name, max(least, navigator(name, 0)))
    # At equal rates, Nav2 skips about every other update.
    every_update = max(costmap("publish_frequency", 1.0), 2 * costmap("update_frequency", 5.0))
    nav2.set(COSTMAP, "publish_frequency", every_update)
    # A planner that restarts would otherwise apply partial updates to an old base.
    nav2.set(COSTMAP, "always_send_full_costmap", True)


def _robot(nav2: ParameterFile) -> dict[str, Any]:
    read = nav2.reader(COSTMAP)
    footprint, padding = read("footprint", ""), read("footprint_padding", 0.01)
    settings = {
        "robot_base_frame": read("robot_base_frame", "base_link").lstrip("/"),
        "robot_radius": round(read("robot_radius", 0.1) + padding, 9),
        "use_sim_time": nav2.reader("planner_server")("use_sim_time", False),
    }
    if footprint.strip("[] "):
        settings |= {"footprint": footprint, "footprint_padding": padding}
    return settings


def _costmap_timeout(nav2: ParameterFile) -> dict[str, Any]:
    """Only for a costmap that is too slow for the default."""
    rate = nav2.reader(COSTMAP)("update_frequency", 5.0)
    is_slow = 0 < rate * NodeSettings().costmap_timeout < UPDATES_TO_WAIT
    return {"costmap_timeout": UPDATES_TO_WAIT / rate} if is_slow else {}


def _plugin(nav2: ParameterFile) -> dict[str, Any]:
    ids = nav2.reader("planner_server")("planner_plugins", []) or [DEFAULT_PLUGIN_ID]
    chosen = DEFAULT_PLUGIN_ID if DEFAULT_PLUGIN_ID in ids else ids[0]
    read = nav2.reader("planner_server", f"{chosen}.")
    kind = re.split("[:/]", read("plugin", ""))[-1]  # Humble writes a slash
    settings = {
        "goal_tolerance": read("tolerance", TOLERANCES.get(kind, TOLERANCES["NavfnPlanner"])),
        "allow_unknown": read("allow_unknown", True),
        "use_final_approach_orientation": read("use_final_approach_orientation", False),
    }
    if kind == "SmacPlannerHybrid":
        radius = read("minimum_turning_radius", 0.4)
        reverses = read("motion_model_for_search", "DUBIN") == "REEDS_SHEPP"
    elif kind == "SmacPlannerLattice":
        radius = _lattice_radius(read("lattice_filepath", ""))
        reverses = read("allow_reverse_expansion", False)
    elif kind in ("NavfnPlanner", ""):
        return settings | {"cost_travel_multiplier": NAVFN_COST_MULTIPLIER}
    else:
        return settings
    return settings | {
        "minimum_turning_radius": radius,
        "allow_reversing": reverses,
        "reverse_penalty": read("reverse_penalty", 2.0),
    }


def _lattice_radius(file: str) -> float:
    """The other motion models can turn on the spot."""
    try:
        about = json.loads(Path(file).read_bytes())["lattice_metadata"] if file else DEFAULT_LATTICE
        return float(about["turning_radius"]) if about["motion_model"] == "ackermann" else 0.0
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"lattice_filepath {file} is not a Smac lattice: {error!r}") from None


def _sections_under(tree: Any, key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, value in tree.items() if isinstance(tree, dict) else ():
        if name != PARAMETERS:
            yield from _sections_under(value, f"{key}/{str(name).strip('/')}")
        elif isinstance(value, dict):
            yield key, value


def _merged(blocks: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """By dotted name. Later blocks override earlier ones."""
    return dict(pair for block in blocks for pair in _flat(block, ""))


def _flat(block: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in block.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
