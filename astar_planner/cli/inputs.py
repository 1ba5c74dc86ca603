"""From the flags of `plan`, `costs` and `info` to a planner."""

from argparse import Namespace
from dataclasses import replace

from astar_planner.cli.outputs import Names, check_outputs
from astar_planner.formats.geojson import load_graph
from astar_planner.formats.maps import load_map
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.formats.zones import load_zones
from astar_planner.planning.planner import Planner
from astar_planner.settings import Settings


def load_planner(arguments: Namespace, outputs: Names, inputs: Names = ()) -> Planner:
    """Also checks the `outputs`, as soon as every input is known."""
    given = load_parameters(arguments.params_file) if arguments.params_file is not None else {}
    given |= {name: value for name, value in vars(arguments).items() if value is not None}
    settings = Settings(**{name: given[name] for name in Settings.options() if name in given})
    graph_file = given.get("route_graph")
    zones_file = given.get("zones")
    mask_file = arguments.keepout_mask

    grid = load_map(arguments.map)
    keepout = None if mask_file is None else load_map(mask_file)
    graph = load_graph(graph_file) if graph_file else None
    zones = load_zones(zones_file) if zones_file else None
    inputs = [*inputs, arguments.params_file, graph_file, zones_file]
    check_outputs(outputs, inputs, maps=[arguments.map, mask_file])
    return Planner(grid, settings, keepout=keepout, route_graph=graph, zones=zones)


def allow_time(planner: Planner, seconds: float) -> None:
    """For a call that does the work of many plans."""
    most = Settings.options()["max_planning_time"].limits[1]
    planner.update_settings(replace(planner.settings, max_planning_time=min(seconds, most)))
