"""A route graph in a picture, and with it the zones."""

from collections import defaultdict

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.planning.planner import Planner
from astar_planner.plots.picture import Picture
from astar_planner.plots.zones import draw_zones
from astar_planner.search.route_graph import RouteGraph

LANE = "#8d7fc4"
MOST_ARROWS, MOST_LABELS = 1000, 200  # more would only hide the graph


def node_points(graph: RouteGraph) -> Array:
    if graph.points is None:
        raise ValueError("a route graph needs node positions to be drawn")
    return graph.points


def draw_rules(picture: Picture, planner: Planner) -> None:
    if planner.zones:
        draw_zones(picture, planner.zones)
    if planner.route_graph:
        draw_lanes(picture, planner.route_graph)


def draw_lanes(picture: Picture, graph: RouteGraph) -> None:
    """Every edge, with an arrowhead on those that are one-way."""
    points = node_points(graph)
    sources = graph.sources
    targets = graph.targets
    drawn = graph.is_one_way | (sources < targets)
    begins, ends = points[sources], points[targets]
    broken_line = np.stack([begins, ends, np.full_like(ends, np.nan)], axis=1)[drawn]
    is_sparse = len(points) <= MOST_ARROWS
    picture.line(
        broken_line.reshape(-1, 2),
        "lane",
        color=LANE,
        linewidth=1.1 if is_sparse else 0.3,
        marker="o" if is_sparse else "",
        markersize=3,
    )
    pointed = graph.is_one_way & (begins != ends).any(axis=1)
    if is_sparse and 0 < pointed.sum() <= MOST_ARROWS:
        middles = (begins + ends)[pointed] / 2
        directions = (ends - begins)[pointed]
        head = {"headwidth": 6, "headlength": 7, "headaxislength": 6}
        picture.arrows(middles, directions, 14, width=2, pivot="mid", color=LANE, zorder=2, **head)


def label_nodes(picture: Picture, graph: RouteGraph) -> None:
    if len(graph.ids) <= MOST_LABELS:
        for node, point in zip(graph.ids, node_points(graph), strict=True):
            picture.text(point, str(node)[:24], (4, 4), fontsize=7.5, zorder=8)


def reachable_nodes(graph: RouteGraph, start: int) -> list[int]:
    """Places in `graph.ids`, as is `start`."""
    successors = defaultdict(list)
    for source, target in zip(graph.sources.tolist(), graph.targets.tolist(), strict=True):
        successors[source].append(target)
    reached = set()
    waiting = [start]
    while waiting:
        reached.add(node := waiting.pop())
        waiting += successors.pop(node, [])
    return sorted(reached)
