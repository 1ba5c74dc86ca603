"""The YAML file of a ROS map, with the keys and spellings that Nav2's map server takes."""

import logging
import math
import os
import reprlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import yaml

from astar_planner.errors import MapError
from astar_planner.formats.files import yaml_documents
from astar_planner.formats.map_image import read_image
from astar_planner.formats.map_shades import MODES, Shading, to_occupancy
from astar_planner.formats.text import TRUTH, printable
from astar_planner.model.geometry import Pose
from astar_planner.model.grid import GridMap

EXPECTED = {
    "image": "a file name, such as 'image: office.pgm'",
    "resolution": "metres per cell, with a decimal point, such as 'resolution: 0.05'",
    "origin": "x, y and yaw, with decimal points, such as 'origin: [-10.0, -7.5, 0.0]'",
    "negate": "0, 1, true or false, such as 'negate: 0'",
    "occupied_thresh": "from 0 to 1, with a decimal point, such as 'occupied_thresh: 0.65'",
    "free_thresh": "from 0 to 1, with a decimal point, such as 'free_thresh: 0.196'",
    "mode": "trinary, scale or raw, such as 'mode: trinary'",
}

Value = TypeVar("Value")
logger = logging.getLogger(__name__)


def read_map_yaml(path: Path) -> GridMap:
    keys = _read_keys(path)
    name = _value(keys, "image", _text)
    resolution = _value(keys, "resolution", _number)
    origin = _value(keys, "origin", _pose)
    mode = _value(keys, "mode", _mode) if "mode" in keys else "trinary"
    threshold = _number if mode == "raw" else _fraction  # raw mode never uses them
    shading = Shading(
        mode,
        negate=_value(keys, "negate", _flag),
        occupied_thresh=_value(keys, "occupied_thresh", threshold),
        free_thresh=_value(keys, "free_thresh", threshold),
    )
    top_row_first = to_occupancy(
        read_image(_find_image(path, name)), shading, source=printable(path)
    )
    return GridMap(top_row_first[::-1], resolution, origin)


def image_places(path: Path) -> tuple[Path, Path]:
    """Where a map YAML's image is looked for."""
    return _places(path, _value(_read_keys(path), "image", _text))


def _read_keys(path: Path) -> dict[str, yaml.Node]:
    root = next(yaml_documents(path, "map YAML"), None)
    if not isinstance(root, yaml.MappingNode):
        raise MapError(f"not a map YAML: it needs 'key: value' lines for {', '.join(EXPECTED)}")
    keys: dict[str, yaml.Node] = {}
    for key, value in root.value:
        if isinstance(key, yaml.ScalarNode) and key.value in EXPECTED:
            if key.value in keys:
                line = key.start_mark.line + 1
                raise MapError(f"{key.value} is given again on line {line}: keep one of the two")
            keys[key.value] = value
    return keys


def _value(keys: dict[str, yaml.Node], key: str, parse: Callable[[Any], Value]) -> Value:
    if key not in keys:
        raise MapError(f"{key} is missing: add {EXPECTED[key]}")
    node = keys[key]
    try:
        return parse(node)
    except ValueError:
        written = f", not {reprlib.repr(node.value)}" if isinstance(node.value, str) else ""
        line = node.start_mark.line + 1
        raise MapError(f"{key} on line {line} must be {EXPECTED[key]}{written}") from None


def _text(node: yaml.Node) -> str:
    if not (isinstance(node, yaml.ScalarNode) and node.value):
        raise ValueError
    return node.value


def _number(node: yaml.Node) -> float:
    if not math.isfinite(number := float(_text(node))):
        raise ValueError
    return number


def _fraction(node: yaml.Node) -> float:
    if not 0 <= (number := _number(node)) <= 1:
        raise ValueError
    return number


def _pose(node: yaml.Node) -> Pose:
    x, y, yaw = map(_number, node.value)
    return x, y, yaw


def _flag(node: yaml.Node) -> bool:
    word = _text(node).lower()
    return TRUTH[word] if word in TRUTH else int(word) != 0


def _mode(node: yaml.Node) -> str:
    if (mode := _text(node).lower()) not in MODES:
        raise ValueError
    return mode


def _places(yaml_path: Path, name: str) -> tuple[Path, Path]:
    bare_name = PureWindowsPath(name).name  # splits at either kind of slash
    return yaml_path.parent / name, yaml_path.parent / bare_name


def _find_image(yaml_path: Path, name: str) -> Path:
    """The image as named or, as a map from another computer has it, beside the YAML."""
    as_named, beside = _places(yaml_path, name)
    if os.path.isfile(as_named):
        return as_named
    if not os.path.isfile(beside):
        raise MapError(
            f"image {str(as_named)!r} is not a file: put it there, or correct 'image', "
            "which is relative to the YAML's folder"
        )
    logger.warning(printable(f"{yaml_path}: image {name} is not there, so {beside} is used"))
    return beside
