import gc
import json
import math
import random

import numpy as np
import pytest

from astar_planner import MapError, Planner, load_graph, load_map
from astar_planner.limits import MAX_GRAPH_FILE_BYTES
from astar_planner.model.path import Path
from support.graph_files import edge, graph_text, node, triangle, write_graph
from support.shared import ROOT, shared

TEXT = graph_text(triangle())
EDGES = [(1, 2, 3.0), (2, 3, 4.0), (3, 1, 0.5)]
ODD_VALUES = [None, True, -1, 2.5, 1e300, 10**400, math.nan, math.inf, "", "a\nb", [], [[]], {}]


def edges_of(graph):
    rows = zip(graph.sources, graph.targets, graph.costs, strict=True)
    return [(graph.ids[source], graph.ids[target], cost) for source, target, cost in rows]


@pytest.fixture
def load(tmp_path):
    def load(content):
        content = graph_text(content) if isinstance(content, list) else content
        path = tmp_path / "lanes.geojson"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_graph(path)

    return load


def test_edges_are_directed_and_cost_their_length_unless_they_say_otherwise(load):
    graph = load(TEXT)
    assert edges_of(graph) == EDGES
    assert graph.points.tolist() == [[0, 0], [3, 0], [3, 4]]
    assert graph.search(2, 1)[:2] == ([2, 3, 1], 4.5)


@pytest.mark.parametrize(
    ("overridable", "cost"), [(True, 5), (None, 5), (1, 5), (False, 0), ("False", 0), (0, 0)]
)
def test_a_cost_of_zero_states_nothing_unless_it_is_fixed(load, overridable, cost):
    nodes = [node(1, 0, 0), node(2, 3, 4)]
    assert load([*nodes, edge(9, 1, 2, cost=0.0, overridable=overridable)]).costs.tolist() == [cost]


def test_ids_may_be_names_or_longer_than_a_float_holds(load):
    big = 2**60 + 1
    graph = load([node("dock", 0, 0), node(big, 1, 0), edge(None, "dock", str(big))])
    assert edges_of(graph) == [("dock", big, 1.0)]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-16"),
        TEXT.replace('"id": 3', '"id": 3.0'),
        TEXT.replace('"id": 3', '"id": "3"').replace('"endid": 2', '"endid": " 2.0"'),
        TEXT.replace("0.5", '"0.5"'),
        TEXT.replace('"id": 11', '"id": null, "cost": null, "metadata": null'),
        TEXT.replace('"id": 11', '"cost": ""'),
        TEXT.replace('"id": 2', '"id": 2, "frame": "/map", "startid": null'),
        TEXT.replace('"id": 2', '"id": 2, "frame": null'),
        TEXT.replace('"id"', '"ID"').replace("startid", "StartID").replace("cost", "COST"),
        [each | {"id": each["properties"].pop("id")} for each in triangle()],
        [each | {"id": "made up by the GIS"} for each in triangle()],
        TEXT.replace("LineString", "MultiLineString"),
        json.dumps(json.loads(TEXT)).replace("[3, 4]", "[3, 4, 12.5]"),
        triangle()[3:] + triangle()[:3],
        [*triangle(), {"geometry": {"type": "Polygon"}}, {"geometry": None, "properties": None}],
    ],
    ids=lambda _: "",
)
def test_ordinary_variations_read_alike(load, content):
    graph = load(content)
    assert edges_of(graph) == EDGES
    assert {type(each) for each in graph.ids} == {int}


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (edge(14, 1, 9), r"edge 14\): endid 9 is not the id of any node"),
        (edge(14, 9, 1), r"edge 14\): startid 9 is not the id of any node"),
        (edge(None, None, 1), r"edge\): startid is missing"),
        (edge(14, 1, 2, cost=-1), r"edge 14\): cost .* not -1"),
        (edge(14, 1, 2, cost=math.nan), r"edge 14\): cost .* not nan"),
        (edge(14, 1, 2, cost=math.inf), r"edge 14\): cost .* not inf"),
        (edge(14, 1, 2, cost="1,5"), r"edge 14\): cost .* not '1,5'"),
        (edge(14, 1, 2, cost=True), r"edge 14\): cost .* not True"),
        (node("3", 9, 9), r"node '3'\): an earlier node has the same id"),
        (node(4.5, 9, 9), r"node 4.5\): id must be a whole number"),
        (node(4, 9, 9) | {"properties": None}, r"node\): id is missing"),
        (node(4, 9, None), r"node 4\): coordinates must be \[x, y\]"),
        (node(4, 9, 1e10), r"node 4\): coordinates must be \[x, y\]"),
        (node(4, 9, 9, frame="odom"), r"node 4\): its frame is 'odom', but .* in 'map'"),
    ],
)
def test_a_faulty_feature_is_named(load, feature, message):
    with pytest.raises(MapError, match=rf"lanes\.geojson: feature 7 \({message}"):
        load([*triangle(), feature])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "the graph is empty: it needs nodes"),
        (triangle()[:3], "the graph is empty: it needs edges"),
        ("", "not valid JSON at line 1"),
        ('{"features":\n[,]}', "not valid JSON at line 2"),
        ("[1]", "not a GeoJSON FeatureCollection"),
        (b"\x89PNG\r\n\x1a\n", "not JSON text"),
        pytest.param("[" * 1_000_000, "not (valid )?JSON", id="deep"),
    ],
)
def test_a_faulty_file_is_named(load, content, message):
    with pytest.raises(MapError, match=rf"lanes\.geojson: {message}"):
        load(content)
    assert gc.isenabled()


def test_a_missing_file_and_a_folder_cannot_be_read(tmp_path):
    for path in (tmp_path / "absent.geojson", tmp_path):
        with pytest.raises(MapError, match="cannot be read"):
            load_graph(path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = write_graph(tmp_path, triangle())
    with path.open("ab") as file:
        file.truncate(MAX_GRAPH_FILE_BYTES + 1)
    with pytest.raises(MapError, match="past the limit"):
        load_graph(path)


def with_odd_value(rng):
    root = json.loads(TEXT)
    holder, key = root, "features"
    while isinstance(holder[key], list | dict) and rng.random() < 0.9:
        holder = holder[key]
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = rng.choice(ODD_VALUES)
    return json.dumps(root)


def with_odd_bytes(rng):
    content, place = bytearray(TEXT.encode()), rng.randrange(len(TEXT))
    content[place : place + rng.randrange(3)] = rng.choices(b'019-.e"[]{},: \xff\0', k=1)
    return bytes(content)


@pytest.mark.parametrize("mutated", [with_odd_value, with_odd_bytes])
def test_a_mutated_file_gives_a_sound_graph_or_one_line(load, mutated):
    graphs, faults = [], []
    for seed in range(500):
        try:
            graphs.append(load(mutated(random.Random(seed))))
        except MapError as error:
            faults.append(str(error))
    assert graphs
    assert faults
    assert all(np.isfinite(each.points).all() and np.isfinite(each.costs).all() for each in graphs)
    assert all((each.costs >= 0).all() for each in graphs)
    assert all("lanes.geojson: " in each and "\n" not in each for each in faults)


@pytest.mark.parametrize(("name", "nodes", "edges"), [("depot", 34, 78), ("warehouse", 96, 172)])
def test_the_public_graphs_load(name, nodes, edges):
    graph = load_graph(shared(f"graphs/{name}_graph.geojson"))
    assert (len(graph.ids), len(graph.costs)) == (nodes, edges)


def test_the_office_lanes_are_clear_connected_and_partly_one_way():
    graph = load_graph(ROOT / "maps/office_lanes.geojson")
    planner = Planner(load_map(ROOT / "maps/office.yaml"))
    pairs = set(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    for pair in pairs:
        lane = Path(np.column_stack([graph.points[list(pair)], [0, 0]]), length=0)
        assert planner.clearance(lane) > planner.settings.robot_radius + 0.1
    assert any(pair[::-1] not in pairs for pair in pairs)
    for other in graph.ids:
        assert graph.search(1, other).nodes[-1] == graph.search(other, 1).nodes[0] == other
