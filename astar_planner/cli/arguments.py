"""The commands and their flags. Imports nothing slow."""

import argparse
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from astar_planner.formats.text import TRUTH, read_setting
from astar_planner.settings import Settings

PROGRAM = "astar-planner"
PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
METAVARS = {"footprint": '"[[X, Y], ...]"'}
NUMBER = re.compile(r"[-+]?(\.?\d[\d.,]*(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any) -> None:
        super().__init__(allow_abbrev=False, **details)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """ValueError for a mistake. Settings that were not given are None."""
    parser = _Parser(
        prog=PROGRAM,
        description="Plan paths on maps and route graphs, without ROS.",
        epilog="Exit status: 0 done, 1 planning failed, 2 bad input.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, declare, summary, usage in (
        ("plan", _declare_plan, "plan a path on a map", "MAP --start X Y [YAW] --goal X Y [YAW]"),
        (
            "costs",
            _declare_costs,
            "price the trips from many places to many others",
            "MAP --from FILE --to FILE",
        ),
        ("info", _declare_info, "describe a map and where the robot fits on it", "MAP"),
        (
            "route",
            _declare_route,
            "find the cheapest route in a graph",
            "GRAPH --start ID --goal ID",
        ),
        ("compile", lambda _: None, "compile the search now, so that no first plan waits", ""),
    ):
        declare(
            commands.add_parser(
                name,
                help=summary,
                description=f"{summary.capitalize()}.",
                usage=f"%(prog)s {usage} [options]" if usage else None,
            )
        )
    return parser.parse_args(_with_values_attached(words))


def _declare_plan(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    pose: dict[str, Any] = {"type": _pose, "required": True, "metavar": "X Y [YAW]"}
    add("--start", **pose, help="in the map's frame, in metres and radians")
    add("--goal", **pose, help="without a yaw, the path ends with its approach heading")
    add(
        "--via",
        type=_pose,
        action="append",
        default=[],
        metavar="X Y [YAW]",
        help="may be repeated; a shaped robot passes it at that yaw",
    )
    add("--output", metavar="FILE", help="write x, y and yaw as CSV; - is standard output")
    _declare_results(parser, "the map and the path, or what the robot could reach")
    add("--zoom", action="store_true", help="draw only the part of the map round the path")
    add(
        "--show-search",
        action="store_true",
        help="add the open and closed sets to the picture; try it with --heuristic octile",
    )
    add(
        "--animate",
        type=partial(_file_ending_in, (".gif",)),
        metavar="FILE",
        help="write the search as an animated GIF; try it with each --heuristic",
    )
    _declare_map(parser)


def _declare_costs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    places: dict[str, Any] = {"required": True, "metavar": "FILE"}
    add("--from", dest="starts", **places, help="the starts: CSV with the columns name, x and y")
    add("--to", dest="goals", **places, help="the goals, likewise")
    add("--output", metavar="FILE", help="write a row for each start as CSV; - is standard output")
    _declare_results(parser, "the cost of every cell from the nearest start")
    _declare_map(parser)


def _declare_info(parser: argparse.ArgumentParser) -> None:
    _declare_results(parser, "the map, with a colour for each region")
    _declare_map(parser)


def _declare_route(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", metavar="GRAPH", help="GeoJSON, as for Nav2's route server")
    parser.add_argument("--start", required=True, metavar="ID", help="the first node")
    parser.add_argument("--goal", required=True, metavar="ID", help="the last node")
    _declare_results(parser, "the graph and the route")


def _declare_results(parser: argparse.ArgumentParser, picture: str) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    picture_file = partial(_file_ending_in, PICTURE_SUFFIXES)
    parser.add_argument("--plot", type=picture_file, metavar="FILE", help=f"draw {picture}")


def _declare_map(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("map", metavar="MAP", help="a ROS map YAML or a MovingAI .map")
    add("--keepout-mask", "--keepout", metavar="FILE", help="a map of zones to stay out of")
    add("--route-graph", metavar="FILE", help="a GeoJSON graph of lanes to follow")
    add("--zones", metavar="FILE", help="GeoJSON polygons that are one-way or costly")
    add("--params-file", metavar="FILE", help="the node's parameter file; flags override it")
    add = parser.add_argument_group(
        "settings", "The same as the node's parameters. --no-NAME is short for --NAME false."
    ).add_argument
    for name, option in Settings.options().items():
        default = f"{str(option.default).lower()} {option.unit}".strip() or "none"
        metavar = "|".join(map(str, option.choices)) or METAVARS.get(name, "NUMBER")
        if isinstance(option.default, bool):
            metavar = "[true|false]"
        add(
            _flag(name),
            type=partial(_setting, name),
            metavar=metavar,
            help=f"{option.help} Default: {default}.".replace("%", "%%"),
        )
        if isinstance(option.default, bool):
            negation = _flag(f"no_{name}")
            add(negation, dest=name, action="store_const", const=False, help=argparse.SUPPRESS)


def _with_values_attached(words: Sequence[str]) -> list[str]:
    """Makes one word of a flag and its numbers or truth value: `--start=-1.5 -2e-1`.

    Left apart, argparse would take -2e-1 for a flag, and a file name after them for a value.
    """
    options = Settings.options()
    switches = {_flag(name) for name in options if isinstance(options[name].default, bool)}
    attached: list[str] = []
    for word in words:
        last = attached[-1] if attached else ""
        is_value = NUMBER.fullmatch(word) or (last in switches and word.lower() in TRUTH)
        if is_value and last.startswith("--") and last != "--":
            attached[-1] += (" " if "=" in last else "=") + word
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            attached.append(_flag(name) + equals + value)
        else:
            attached.append(word)
    return [f"{word}=true" if word in switches else word for word in attached]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _setting(name: str, text: str) -> Any:
    try:
        return read_setting(name, Settings.options()[name], text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _pose(text: str) -> tuple[float, ...]:
    try:
        x, y, *yaw = map(float, text.split())
        if len(yaw) <= 1:
            return x, y, *yaw
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs two or three numbers, such as 1.5 -2, not {text!r}")


def _file_ending_in(suffixes: tuple[str, ...], name: str) -> str:
    if not name.lower().endswith(suffixes):
        raise argparse.ArgumentTypeError(f"{name!r} must end in {', '.join(suffixes)}")
    return name
