"""`astar-planner route`: the cheapest route between two nodes of a graph."""

import json
import os
from argparse import Namespace

from astar_planner.cli.outputs import check_outputs, write
from astar_planner.errors import PlanningError
from astar_planner.formats.geojson import NodeId, load_graph, node_id
from astar_planner.formats.text import printable
from astar_planner.search.route_graph import Route, RouteGraph


def run(arguments: Namespace) -> str:
    graph = load_graph(arguments.graph)
    check_outputs([arguments.plot], inputs=[arguments.graph])
    ends = node_id(arguments.start), node_id(arguments.goal)
    try:
        route = graph.search(*ends)
    except PlanningError as error:
        _plot(arguments, graph, ends, error)
        raise
    _plot(arguments, graph, ends, route)
    if arguments.json:
        return json.dumps({"cost": route.cost, "nodes": route.nodes}, allow_nan=False)
    return f"cost   {route.cost:.3f}\nnodes  {' -> '.join(map(printable, route.nodes))}"


def _plot(
    arguments: Namespace,
    graph: RouteGraph,
    ends: tuple[NodeId | None, NodeId | None],
    outcome: Route | PlanningError,
) -> None:
    if arguments.plot:
        from astar_planner.plots import draw_route  # Matplotlib is slow to import

        picture = draw_route(os.path.basename(arguments.graph), graph, ends, outcome)
        write(arguments.plot, picture.encoded_for(arguments.plot))
