"""The files that a command writes."""

import os
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from astar_planner.formats.map_yaml import image_places

STANDARD_OUTPUT = "-"

Names = Iterable[str | None]


def output_file(arguments: Namespace) -> str | None:
    """None if `--output` is left out or means standard output."""
    if arguments.output != STANDARD_OUTPUT:
        return arguments.output
    if arguments.json:
        raise ValueError("--json and --output - both print: give --output a file name")
    return None


def check_outputs(outputs: Names, inputs: Names, maps: Names = ()) -> None:
    """Refuse, before the work, an output that has no folder or would replace a file in use."""
    in_use = _paths(inputs) + [file for path in _paths(maps) for file in _files_of_map(path)]
    for output in _paths(outputs):
        if any(_is_same_file(output, file) for file in in_use):
            raise ValueError(f"{output} is in use by this command: choose another name to write to")
        if not os.path.isdir(output.parent):
            raise ValueError(f"{output} cannot be written: there is no folder {output.parent}")
        in_use.append(output)


def write(name: str, content: bytes) -> None:
    try:
        Path(os.path.expanduser(name)).write_bytes(content)
    except OSError as error:
        raise ValueError(f"{name} cannot be written ({error.strerror})") from None


def _paths(names: Names) -> list[Path]:
    return [Path(os.path.expanduser(name)) for name in names if name]


def _files_of_map(path: Path) -> list[Path]:
    """The map itself and, for a YAML, both places where its image is looked for."""
    if path.suffix.lower() == ".map":
        return [path]
    return [path, *image_places(path)]


def _is_same_file(one: Path, other: Path) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
