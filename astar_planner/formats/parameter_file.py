"""The planner node's ROS parameter file, read without ROS."""

import difflib
import os
import re
import reprlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml.constructor import SafeConstructor

from astar_planner.formats.files import reading, yaml_documents
from astar_planner.formats.text import read_setting
from astar_planner.node_settings import NodeSettings
from astar_planner.settings import Settings

NODE_NAME = "astar_planner"
PARAMETERS = "ros__parameters"
WILDCARDS = ("*", "**")
WANTED = (*Settings.options(), "route_graph", "zones")
PARAMETERS_OF_EVERY_NODE = ("use_sim_time", "start_type_description_service", "qos_overrides")


class Section(NamedTuple):
    """One `ros__parameters` block."""

    headings: tuple[str, ...]  # the keys that it stands under, as written
    entries: list[tuple[yaml.Node, yaml.Node]]

    @property
    def names(self) -> tuple[str, ...]:
        """The parts of the node's name, or of the pattern."""
        return _parts(self.headings)

    def reaches(self, node: str) -> bool:
        """Whether its name, which may have ROS's wildcards, covers a node's full name."""
        pattern = re.escape("/" + "/".join(self.names))
        pattern = pattern.replace(r"/\*\*", "(/[^/]+)*").replace(r"\*", "[^/]+")
        return bool(re.fullmatch(pattern, node))

    @property
    def keys(self) -> set[str]:
        return {key.value for key, _ in self.entries}


def load_parameters(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings, lanes and zones that the file gives. ValueError names the file and line."""
    with reading(path) as file:
        return _values(_our_sections(file))


def sections_of(file: Path) -> list[Section]:
    documents = yaml_documents(file, "parameter file")
    return [section for root in documents for section in _sections_under(root, ())]


def check_name(name: str, known: Collection[str], is_ours: bool) -> None:
    """ValueError for a stranger that is in our own section, or that is nearly a `known` name."""
    if name in known or name.split(".")[0] in PARAMETERS_OF_EVERY_NODE:
        return
    meant = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7 if is_ours else 0.85)
    # Such as a controller's xy_goal_tolerance, in a section for every node.
    is_another_nodes = meant and name.endswith((f"_{meant[0]}", f".{meant[0]}"))
    if is_ours or (meant and not is_another_nodes):
        advice = "".join(f" (did you mean {each}?)" for each in meant)
        raise ValueError(f"there is no parameter {reprlib.repr(name)}{advice}")


def _our_sections(file: Path) -> list[Section]:
    sections = sections_of(file)
    if not (ours := [each for each in sections if each.names[-1] in (NODE_NAME, *WILDCARDS)]):
        raise ValueError(
            f"no parameters for the planner: put them under '{NODE_NAME}: {PARAMETERS}:'"
        )
    return ours


def _sections_under(node: yaml.Node, headings: tuple[str, ...]) -> Iterator[Section]:
    names = _parts(headings)
    for key, value in _entries(node):
        if key.value == PARAMETERS and names:
            yield Section(headings, _entries(value))
        elif names[-1:] == (NODE_NAME,) and isinstance(value, yaml.ScalarNode):
            raise ValueError(f"{_where(key)}: {key.value} must be indented under '{PARAMETERS}:'")
        else:
            yield from _sections_under(value, (*headings, key.value))


def _parts(headings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for heading in headings for part in heading.split("/") if part)


def _entries(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        return []
    SafeConstructor().flatten_mapping(node)  # `<<: *anchor`, which Nav2's launch files resolve
    return [(key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]


def _values(sections: list[Section]) -> dict[str, Any]:
    """Later sections override earlier ones, as in ROS."""
    blocks = [(_namespace(section), _read(section)) for section in sections]
    namespaces = sorted({namespace for namespace, _ in blocks if namespace}) or ["/"]
    first, *others = (
        {name: value for at, block in blocks if at in (None, ns) for name, value in block.items()}
        for ns in namespaces
    )
    if any(other != first for other in others):
        raise ValueError(
            f"the planners in {' and '.join(namespaces)} have different settings: "
            "give a file with only one of them"
        )
    return first


def _namespace(section: Section) -> str | None:
    """None for a pattern that fits any namespace."""
    *parts, last = section.names
    if (parts[0] if parts else last) in WILDCARDS:
        return None
    return "/" + "/".join(part for part in parts if part not in WILDCARDS)


def _read(section: Section) -> dict[str, Any]:
    options = NodeSettings.options()
    values = {}
    for key, value in section.entries:
        name = key.value
        try:
            check_name(name, options, is_ours=section.names[-1] == NODE_NAME)
            if name in WANTED and not isinstance(value, yaml.ScalarNode):
                expects = options[name].expects.replace("text", "text, in quotes")
                raise ValueError(f"{name} must be {expects}")
            if name in WANTED:
                values[name] = read_setting(name, options[name], value.value)
        except ValueError as error:
            raise ValueError(f"{_where(key)}: {error}") from None
    return values


def _where(key: yaml.Node) -> str:
    return f"line {key.start_mark.line + 1}"
