"""Mistakes in a node's parameters that ROS passes over, leaving the robot on the defaults."""

import os
from collections.abc import Collection
from difflib import get_close_matches

from astar_planner.formats.files import reading
from astar_planner.formats.parameter_file import WILDCARDS, check_name, sections_of


def check_file(path: str | os.PathLike[str], node: str, kind: str, known: Collection[str]) -> None:
    """ValueError if the file means to set up a node, and fails to.

    `node` is its full name, and `kind` the name that it has unless it is renamed.
    """
    with reading(path) as file:
        sections = sections_of(file)
        own_name = node.rpartition("/")[2]
        named = [s for s in sections if _is_meant(s.names[-1], own_name, kind)]
        general = [s for s in sections if s.names[-1] in WILDCARDS and s.keys & set(known)]
        ours = [section for section in named if section.reaches(node)]
        for key, _ in (entry for section in ours for entry in section.entries):
            check_name(key.value, known, is_ours=True)
        # Another robot's section is no mistake beside one for all robots.
        is_covered = all(len(section.names) > 1 for section in named) and any(
            section.reaches(node) for section in general
        )
        # With no namespace, it was written for whichever robot loads the file.
        bare = [s for s in named if s.names == (own_name,) and s not in ours]
        if bare or ((named or general) and not (ours or is_covered)):
            missed = "/".join((bare or named or general)[0].names)
            raise ValueError(
                f"the section '{missed}' does not apply to the node {node}: "
                f"call it '/**/{own_name}'"
            )


def _is_meant(written: str, *names: str) -> bool:
    """Such as a misspelling, or the executable's name."""
    is_executable = written.endswith("_node") and names[-1].endswith(written.removesuffix("_node"))
    return is_executable or bool(get_close_matches(written, names, 1, 0.85))
