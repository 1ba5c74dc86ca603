"""Route graphs in the GeoJSON of Nav2's route server: points are nodes, and lines are edges."""

import math
import os
import reprlib
from typing import Any, cast

import numpy as np

from astar_planner.errors import MapError
from astar_planner.formats.features import Feature, features_of, number, refuse_degrees
from astar_planner.formats.text import TRUTH
from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.geometry import Point
from astar_planner.search.route_graph import MAX_COST, RouteGraph

EDGE_GEOMETRIES = ("LineString", "MultiLineString")
DEFAULT_FRAME = "map"

NodeId = int | str
Edge = tuple[NodeId, NodeId, float | None]


def load_graph(path: str | os.PathLike[str]) -> RouteGraph:
    """Read a route graph. Every fault is a MapError that names the file and the feature."""
    with features_of(path) as features:
        return _to_graph(features)


def node_id(written: Any) -> NodeId | None:
    """3, 3.0 and "3" are all the id 3, and other text is a name. None for anything else."""
    if type(written) is int:
        return written
    if isinstance(written, str) and written.strip().isdecimal():
        return int(written)  # long ids would lose digits as floats
    if (value := number(written)).is_integer():
        return int(value)
    return (written.strip() or None) if isinstance(written, str) else None


def _to_graph(features: list[Feature]) -> RouteGraph:
    positions: dict[NodeId, Point] = {}
    frames: set[str] = set()
    edges: list[Edge] = []
    # Nodes first, since an edge may come before its nodes.
    for reading_nodes in (True, False):
        for feature in features:
            _, geometry, properties = feature
            try:
                if reading_nodes and geometry.get("type") == "Point":
                    _check_frame(properties, frames)
                    positions[_new_id(properties, positions)] = _position(geometry)
                elif not reading_nodes and geometry.get("type") in EDGE_GEOMETRIES:
                    edges.append(_edge(properties, positions))
            except MapError as error:
                raise feature.fault("node" if reading_nodes else "edge", error) from None
        if not positions:
            raise MapError("the graph is empty: it needs nodes, as Point features with an id")
    if not edges:
        raise MapError("the graph is empty: it needs edges, as lines with a startid and an endid")
    graph = RouteGraph(edges, positions)
    points = cast(WorldPoints, graph.points)
    refuse_degrees(points, np.hypot(*(points[graph.targets] - points[graph.sources]).T))
    return graph


def _check_frame(properties: dict[str, Any], frames: set[str]) -> None:
    frame = str(properties.get("frame") or DEFAULT_FRAME).strip().lstrip("/")
    frames.add(frame)
    if len(frames) > 1:
        (earlier,) = frames - {frame}
        raise MapError(
            f"its frame is {reprlib.repr(frame)}, but earlier nodes are in "
            f"{reprlib.repr(earlier)}: put every node in the map's frame"
        )


def _new_id(properties: dict[str, Any], positions: dict[NodeId, Point]) -> NodeId:
    if (node := _id(properties, "id")) in positions:
        raise MapError("an earlier node has the same id: give each its own")
    return node


def _position(geometry: dict[str, Any]) -> Point:
    written = geometry.get("coordinates")
    if isinstance(written, list) and len(written) >= 2:
        x, y = number(written[0]), number(written[1])
        if math.hypot(x, y) <= MAX_COORDINATE:
            return x, y
    raise MapError(
        f"coordinates must be [x, y] in metres, within {MAX_COORDINATE:g}, "
        f"not {reprlib.repr(written)}"
    )


def _edge(properties: dict[str, Any], positions: dict[NodeId, Point]) -> Edge:
    start, end = _id(properties, "startid"), _id(properties, "endid")
    if start not in positions or end not in positions:
        key, node = ("endid", end) if start in positions else ("startid", start)
        raise MapError(f"{key} {reprlib.repr(node)} is not the id of any node: add or correct it")
    if (written := properties.get("cost")) is None:
        return start, end, None
    if not 0 <= (cost := number(written)) <= MAX_COST:
        raise MapError(
            f"cost must be a finite number of 0 or more, not {reprlib.repr(written)}: "
            "leave it out to use the edge's length"
        )
    # Nav2's route tool writes an overridable 0 on every edge, which leaves the cost to the planner.
    overridable = str(properties.get("overridable")).strip().lower()
    is_fixed = overridable == "0" or TRUTH.get(overridable) is False
    return start, end, cost if cost or is_fixed else None


def _id(properties: dict[str, Any], key: str) -> NodeId:
    if (node := node_id(written := properties.get(key))) is not None:
        return node
    if written is None:
        raise MapError(f"{key} is missing: add it to the feature's properties")
    raise MapError(f"{key} must be a whole number or a name, not {reprlib.repr(written)}")
