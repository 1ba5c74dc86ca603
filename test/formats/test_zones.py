import numpy as np
import pytest

from astar_planner import MapError, load_graph, load_zones
from support.graph_files import edge, node, triangle, write_graph

SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]
HOLE = [[1, 1], [1, 2], [2, 2], [1, 1]]


def polygon(rings=(SQUARE,), kind="Polygon", **properties):
    geometry = {"type": kind, "coordinates": list(rings)}
    return {"type": "Feature", "properties": {"name": "aisle", **properties}, "geometry": geometry}


@pytest.mark.parametrize(
    "feature",
    [
        polygon(direction=1.5, cost=30),
        polygon(direction=" 1.5", cost="30.0", fill="#555555"),
        polygon(direction=1.5, cost=30, COST=99),
        polygon(DIRECTION=1.5, Cost=30),
        polygon([[SQUARE]], "MultiPolygon", direction=1.5, cost=30),
        polygon([[[str(x), y, 0.0] for x, y in SQUARE]], direction=1.5, cost=30),
    ],
)
def test_the_ways_to_write_a_zone_read_alike(tmp_path, feature):
    (zone,) = load_zones(write_graph(tmp_path, [feature]))
    assert (zone.rings[0].tolist(), zone.direction, zone.cost) == (SQUARE, 1.5, 30)


def test_lanes_and_zones_share_a_file(tmp_path):
    file = write_graph(tmp_path, [*triangle(), polygon([SQUARE, HOLE], direction=0, cost=None)])
    (zone,) = load_zones(file)
    assert (len(zone.rings), zone.direction, zone.cost, len(load_graph(file).ids)) == (2, 0, 0, 3)


@pytest.mark.parametrize(
    ("feature", "words"),
    [
        (polygon(), "neither a direction nor a cost"),
        (polygon(direction="north"), "radians, not 'north'"),
        (polygon(direction="1,57"), "radians, not '1,57'"),
        (polygon(direction=90), "radians, not 90"),
        (polygon(directon=1, cost=5), "did you mean direction"),
        (polygon(direction=1, cots=80), "did you mean cost"),
        (polygon(direction=1, Costs=80), "did you mean cost"),
        (polygon(cost=101), "from 1 to 100"),
        (polygon(cost=0.5), "from 1 to 100"),
        (polygon([], cost=5), "rings of"),
        (polygon(SQUARE, cost=5), "rings of"),
        (polygon([SQUARE[:2]], cost=5), "encloses nothing"),
        (polygon([[[0], *SQUARE]], cost=5), "finite"),
        (polygon(direction=1) | {"geometry": None}, "no geometry"),
    ],
)
def test_an_unusable_zone_is_named(tmp_path, feature, words):
    with pytest.raises(MapError, match=rf"lanes.geojson: feature 2 \(zone 'aisle'\): .*{words}"):
        load_zones(write_graph(tmp_path, [polygon(cost=1), feature]))


def test_a_file_without_zones_is_refused(tmp_path):
    with pytest.raises(MapError, match="no zones"):
        load_zones(write_graph(tmp_path, triangle()))


@pytest.mark.parametrize("column", ["section", "description", "directory", "post", "cost_centre"])
@pytest.mark.parametrize("rule", ["direction", "cost"])
def test_other_columns_are_ignored(tmp_path, column, rule):
    assert len(load_zones(write_graph(tmp_path, [polygon(**{column: 3, rule: 1})]))) == 1


def site(corner, size):
    ring = (corner + np.array(SQUARE) / 4 * size).tolist()
    return [polygon([ring], cost=100), node(1, *ring[0]), node(2, *ring[1]), edge(3, 1, 2)]


@pytest.mark.parametrize("load", [load_zones, load_graph])
@pytest.mark.parametrize("corner", [(13.4, 52.5), (-122.08, 37.42), (151.2, -33.9), (0, 0)])
@pytest.mark.parametrize("size", [0.00002, 0.005])
def test_degrees_are_refused(tmp_path, load, corner, size):
    with pytest.raises(MapError, match=r"degrees of longitude and latitude: .* metres"):
        load(write_graph(tmp_path, site(corner, size)))


@pytest.mark.parametrize(
    ("corner", "size"),
    [((0, 0), 2), ((2.01, 2.01), 0.01), ((10, 40), (50, 15)), ((389_000, 5_819_000), 0.005)],
)
def test_metres_are_not_taken_for_degrees(tmp_path, corner, size):
    file = write_graph(tmp_path, site(corner, size))
    assert len(load_zones(file)) == len(load_graph(file).costs) == 1
