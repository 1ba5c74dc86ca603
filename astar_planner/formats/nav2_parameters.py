"""A Nav2 parameter file, read without ROS: the settings it implies, and what we change in it."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml.constructor import SafeConstructor

from astar_planner.formats.files import reading
from astar_planner.formats.parameter_file import NODE_NAME, PARAMETERS, Section, sections_of
from astar_planner.node_settings import NodeSettings

COSTMAP = "global_costmap/global_costmap"
DEFAULT_PLUGIN_ID = "GridBased"  # the one that Nav2's trees ask for
# Nav2's defaults. A plugin of another type gets NavFn's.
TOLERANCES = {"SmacPlanner2D": 0.125, "SmacPlannerHybrid": 0.25, "SmacPlannerLattice": 0.25}
TOLERANCES |= {"ThetaStarPlanner": 0.0, "NavfnPlanner": 0.5}
NAVFN_COST_MULTIPLIER = 4.0  # a cell costs it 50 + 0.8 * cost, and cost reaches 252
DEFAULT_LATTICE: dict[str, Any] = {"motion_model": "ackermann", "turning_radius": 0.5}
UPDATES_TO_WAIT = 4  # a clear can take two, and a busy machine is late
# In ms. Nav2's 20 to acknowledge a goal is tight for Python on a busy machine.
LEAST_TIMEOUTS = {"default_server_timeout": 1000, "wait_for_service_timeout": 10_000}


class Block(NamedTuple):
    section: Section
    values: dict[str, Any]


class ParameterFile:
    """The parameters of the nodes in one namespace. `expand` resolves substitutions in text."""

    def __init__(self, path: Path, namespace: str = "", expand: Callable[[str], str] = str) -> None:
        self.path = path
        self._namespace = namespace.strip("/")
        self._expand = expand
        with reading(path) as file:
            self._blocks = [Block(section, _typed(section)) for section in sections_of(file)]

    @property
    def tree(self) -> dict[str, Any]:
        """The whole file, with whatever has been `set`."""
        tree: dict[str, Any] = {}
        for section, values in self._blocks:
            branch = tree
            for key in (*section.headings, PARAMETERS):
                branch = branch.setdefault(key, {})
            branch.update(values)
        return tree

    def blocks(self, node: str) -> list[Block]:
        """Those that reach a node. Nav2's bringup may add the namespace."""
        names = f"/{node}", f"/{self._namespace}/{node}"
        return [block for block in self._blocks if any(map(block.section.reaches, names))]

    def own_blocks(self, node: str) -> list[Block]:
        """Those that name the node, and are not for every node."""
        name = node.rpartition("/")[2]
        return [block for block in self.blocks(node) if block.section.names[-1] == name]

    def values(self, node: str) -> dict[str, Any]:
        return _merged(self.blocks(node))

    def reader(self, node: str, prefix: str = "") -> Callable[[str, Any], Any]:
        """A function of a name and a default. It gives the value, in the default's type."""
        values = self.values(node)

        def read(name: str, default: Any) -> Any:
            value = values.get(prefix + name, default)
            kind = type(default)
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
        if not self.own_blocks(node):
            self._blocks.append(Block(Section((node,), []), {}))
        for block in self.own_blocks(node):
            block.values[name] = value


def planner_settings(nav2: ParameterFile, ours: ParameterFile | None = None) -> dict[str, Any]:
    """Nav2's robot and planner as our parameters. Ours, in either file, override them."""
    if not any(map(nav2.own_blocks, (COSTMAP, "planner_server", "bt_navigator"))):
        raise ValueError(
            f"{nav2.path} sets up no Nav2 in this namespace: params_file is Nav2's "
            "parameter file, and the planner's own goes in planner_params_file"
        )
    given = _merged(nav2.own_blocks(NODE_NAME))
    if ours:
        if not ours.blocks(NODE_NAME):
            raise ValueError(f"{ours.path} has nothing under '{NODE_NAME}: {PARAMETERS}:'")
        # A block for every node may hold names that are not ours, which the node would refuse.
        known = {*NodeSettings.options(), "use_sim_time", *_merged(ours.own_blocks(NODE_NAME))}
        given |= {name: value for name, value in ours.values(NODE_NAME).items() if name in known}
    settings = _robot(nav2) | _plugin(nav2) | _costmap_timeout(nav2)
    if "robot_radius" in given:
        settings.pop("footprint", None)  # or it would replace that radius
    return settings | given


def adapt_to_planner(nav2: ParameterFile) -> None:
    """Make Nav2 wait for another process, and show it each costmap that NavFn would see."""
    navigator = nav2.reader("bt_navigator")
    costmap = nav2.reader(COSTMAP)
    for name, least in LEAST_TIMEOUTS.items():
        nav2.set("bt_navigator", name, max(least, navigator(name, 0)))
    # At equal rates, Nav2 skips about every other update.
    every_update = max(costmap("publish_frequency", 1.0), 2 * costmap("update_frequency", 5.0))
    nav2.set(COSTMAP, "publish_frequency", every_update)
    # A planner that restarts would otherwise apply partial updates to an old base.
    nav2.set(COSTMAP, "always_send_full_costmap", True)


def _robot(nav2: ParameterFile) -> dict[str, Any]:
    read = nav2.reader(COSTMAP)
    footprint = read("footprint", "")
    padding = read("footprint_padding", 0.01)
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


def _typed(section: Section) -> dict[str, Any]:
    construct = SafeConstructor().construct_document
    return {key.value: construct(value) for key, value in section.entries}


def _merged(blocks: list[Block]) -> dict[str, Any]:
    """By dotted name. Later blocks override earlier ones."""
    return dict(pair for block in blocks for pair in _flat(block.values, ""))


def _flat(block: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in block.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
