"""A Nav2 parameter file, read without ROS: our own block in it, and what we change in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from yaml.constructor import SafeConstructor

from astar_planner.formats.files import reading
from astar_planner.formats.parameter_file import NODE_NAME, PARAMETERS, Section, sections_of
from astar_planner.node_settings import NodeSettings

COSTMAP = "global_costmap/global_costmap"
# In ms. Nav2's 20 to acknowledge a goal is tight for Python on a busy machine.
LEAST_TIMEOUTS = {"default_server_timeout": 1000, "wait_for_service_timeout": 10_000}


class Block(NamedTuple):
    section: Section
    values: dict[str, Any]


class ParameterFile:
    """The parameters of the nodes in one namespace."""

    def __init__(self, path: Path, namespace: str = "") -> None:
        self.path = path
        self._namespace = namespace.strip("/")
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

    def number(self, node: str, name: str, default: float) -> Any:
        """The default also stands in for a substitution, which only the launch can resolve."""
        value = self.values(node).get(name)
        return value if isinstance(value, int | float) else default

    def set(self, node: str, name: str, value: Any) -> None:
        if not self.own_blocks(node):
            self._blocks.append(Block(Section((node,), []), {}))
        for block in self.own_blocks(node):
            block.values[name] = value


def own_settings(nav2: ParameterFile | None, ours: ParameterFile | None) -> dict[str, Any]:
    """The planner's parameters, in either file."""
    given = _merged(nav2.own_blocks(NODE_NAME)) if nav2 else {}
    if ours:
        if not ours.blocks(NODE_NAME):
            raise ValueError(f"{ours.path} has nothing under '{NODE_NAME}: {PARAMETERS}:'")
        # A block for every node may hold names that are not ours, which the node would refuse.
        known = {*NodeSettings.options(), "use_sim_time", *_merged(ours.own_blocks(NODE_NAME))}
        given |= {name: value for name, value in ours.values(NODE_NAME).items() if name in known}
    return given


def adapt_to_planner(nav2: ParameterFile) -> None:
    """Make Nav2 wait for another process, and show it each costmap that NavFn would see."""
    if nav2.tree.keys() <= {NODE_NAME, f"/**/{NODE_NAME}"}:
        raise ValueError(
            f"{nav2.path} sets up no Nav2: params_file is Nav2's "
            "parameter file, and the planner's own goes in planner_params_file"
        )
    for name, least in LEAST_TIMEOUTS.items():
        nav2.set("bt_navigator", name, max(least, nav2.number("bt_navigator", name, 0)))
    # At equal rates, Nav2 skips about every other update.
    every_update = 2.0 * nav2.number(COSTMAP, "update_frequency", 5.0)
    given = nav2.number(COSTMAP, "publish_frequency", 1.0)
    nav2.set(COSTMAP, "publish_frequency", float(max(given, every_update)))
    # A planner that restarts would otherwise have to clear the costmap to get all of it.
    nav2.set(COSTMAP, "always_send_full_costmap", True)


def missing_arguments(command: list[str], namespace: str, has_own_tf: bool) -> str:
    """If the command starts Nav2's planner elsewhere than ours: the launch arguments that help."""
    if Path(command[0]).name != "planner_server" and "__node:=nav2_container" not in command:
        return ""
    rules = dict(word.split(":=", 1) for word in command if ":=" in word)
    theirs = rules.get("__ns", "").strip("/")
    ours = namespace.strip("/") if namespace.startswith("/") else ""
    their_tf_is_own = rules.get("/tf", "/tf") != "/tf"
    needed = [f"namespace:={theirs or '/'}"] if theirs != ours else []
    if theirs and their_tf_is_own != has_own_tf:
        needed.append(f"namespace_tf:={str(their_tf_is_own).lower()}")
    return " ".join(needed)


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
