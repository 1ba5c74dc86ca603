"""Route graph files."""

import json


def node(id, x, y, **properties):
    geometry = {"type": "Point", "coordinates": [x, y]}
    return {"type": "Feature", "properties": {"id": id, **properties}, "geometry": geometry}


def edge(id, start, end, **properties):
    properties = {"id": id, "startid": start, "endid": end, **properties}
    return {"type": "Feature", "properties": properties, "geometry": {"type": "LineString"}}


def triangle():
    """One way round 1, 2, 3, at costs of 3, 4 and 0.5."""
    nodes = [node(1, 0, 0), node(2, 3, 0), node(3, 3, 4)]
    return [*nodes, edge(11, 1, 2), edge(12, 2, 3), edge(13, 3, 1, cost=0.5)]


def graph_text(features):
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1)


def write_graph(folder, features):
    (folder / "lanes.geojson").write_text(graph_text(features))
    return folder / "lanes.geojson"
