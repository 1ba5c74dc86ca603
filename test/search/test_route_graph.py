from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from astar_planner import MapError, NoPathError, Planner, RouteGraph, Settings, load_graph, load_map
from support.oracles import least_clearance, turns
from support.shared import shared
from support.worlds import connected_pairs, room

CORNERS = {"a": (1, 1), "b": (9, 1), "c": (9, 5), "d": (1, 5)}
ONE_WAY_RING = RouteGraph(list(pairwise("abcda")), CORNERS)
HALL = (10, 6)


def passes(path, point, within=0.25):
    return np.hypot(*(path.poses[:, :2] - point).T).min() < within


@pytest.mark.parametrize("seed", range(30))
def test_costs_equal_dijkstra(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 60)
    ends = rng.integers(count, size=(3 * count, 2))
    costs = rng.random(len(ends)) * rng.choice(
        [0, 0.01, 1, 1e6], len(ends), p=[0.02, 0.3, 0.6, 0.08]
    )
    positions = dict(enumerate(rng.integers(0, 9, (count, 2)))) if seed % 3 else None
    graph = RouteGraph(zip(*ends.T.tolist(), costs, strict=True), positions)
    table = np.full((count, count), np.inf)
    np.minimum.at(table, tuple(ends.T), costs)
    start = int(ends[0, 0])
    expected = dijkstra(csgraph_from_dense(table, null_value=np.inf), indices=start)
    for goal in graph.ids:
        if np.isinf(expected[goal]):
            with pytest.raises(NoPathError):
                graph.search(start, goal)
        else:
            route = graph.search(start, goal)
            assert route.cost == pytest.approx(expected[goal])
            assert sum(table[step] for step in pairwise(route.nodes)) == pytest.approx(route.cost)


def test_the_textbook_example():
    edges = [(0, 1, 10), (0, 2, 30), (0, 3, 20), (1, 2, 15), (2, 4, 10), (3, 5, 15), (4, 5, 10)]
    graph = RouteGraph(edges + [(b, a, cost) for a, b, cost in edges])
    route = graph.search(0, 5, estimates=dict(enumerate([35, 23, 10, 19, 10, 0])))
    assert (route.nodes, route.cost) == ([0, 3, 5], 35)


def test_estimates_need_only_be_admissible():
    graph = RouteGraph([("s", "a", 1), ("s", "b", 3), ("a", "b", 1), ("b", "g", 3)])
    assert graph.search("s", "g", estimates={"a": 4}).cost == 5


def test_a_node_with_thousands_of_edges_works():
    graph = RouteGraph([(0, node, node) for node in range(1, 5000)])
    assert graph.search(0, 4999).cost == 4999


@pytest.mark.parametrize(
    ("edges", "positions", "cause"),
    [
        ([], None, "empty"),
        ([(0, 1, -1)], None, r"\(0, 1, -1\)"),
        ([(0, 1, np.nan)], None, "cost"),
        ([(0, 1)], None, "cost"),
        ([(0, 7, 1)], {0: (0, 0)}, "node 7"),
        ([(0, 1, 1)], {0: (0, 0), 1: (np.nan, 0)}, "node 1"),
    ],
)
def test_a_bad_graph_names_the_cause(edges, positions, cause):
    with pytest.raises(MapError, match=cause):
        RouteGraph(edges, positions)


def test_an_unknown_node_is_refused():
    with pytest.raises(ValueError, match="no node 'z'"):
        ONE_WAY_RING.search("a", "z")


def test_one_way_lanes_are_respected():
    planner = Planner(room(size=HALL), route_graph=ONE_WAY_RING)
    assert planner.plan((1, 1), (9, 1)).length == pytest.approx(8)
    back = planner.plan((9, 1), (1, 1))
    assert passes(back, (9, 3), 0.03)
    assert passes(back, (5, 5), 0.03)
    assert turns(back.poses).max() < 20


def test_lanes_are_joined_and_left_where_that_is_cheapest():
    path = Planner(room(size=HALL), route_graph=ONE_WAY_RING).plan((3, 1.6), (7, 0.4))
    assert passes(path, (5, 1), 0.03)
    assert path.length < 5.3
    assert (np.diff(path.poses[:, 0]) > -1e-9).all()


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.compiled
def test_there_is_no_hook_where_a_lane_is_joined_or_left(smooth):
    planner = Planner(room(size=HALL), Settings(smooth=smooth), route_graph=ONE_WAY_RING)
    for start, goal in np.random.default_rng(0).uniform((2, 6), (3, 7), (20, 2)):
        assert (np.diff(planner.plan((start, 1), (goal, 1)).poses[:, 0]) > -1e-9).all()


def test_the_weight_decides_whether_lanes_pay():
    planner = Planner(room(size=HALL), Settings(off_lane_weight=1), route_graph=ONE_WAY_RING)
    assert planner.plan((1, 1), (9, 5)).length == pytest.approx(np.hypot(8, 4))


def test_a_lane_that_is_too_narrow_for_this_robot_is_skipped():
    graph = RouteGraph([*pairwise("ab"), *pairwise("adcb")], CORNERS)
    grid = room((5, 1.15, 5.2, 3), size=HALL)
    path = Planner(grid, route_graph=graph).plan((1, 1), (9, 1))
    assert passes(path, (5, 5))
    slim = Planner(grid, Settings(robot_radius=0.1), route_graph=graph)
    assert slim.plan((1, 1), (9, 1)).length == pytest.approx(8)


def test_only_the_part_of_a_lane_that_is_on_the_map_is_used():
    graph = RouteGraph([(0, 1), (1, 0)], {0: (-50, 1), 1: (50, 1)})
    assert passes(Planner(room(), route_graph=graph).plan((1, 1.5), (5, 1.5)), (3, 1), 0.03)
    elsewhere = RouteGraph([(0, 1), (1, 0)], {0: (-50, -1), 1: (50, -1)})
    path = Planner(room(), route_graph=elsewhere).plan((1, 1.5), (5, 1.5))
    assert path.length == pytest.approx(4)


def test_lanes_need_positions():
    with pytest.raises(MapError, match="positions"):
        Planner(room(), route_graph=RouteGraph([(0, 1, 1)]))


@pytest.mark.parametrize("name", ["depot", "warehouse"])
@pytest.mark.compiled
def test_trips_on_real_lanes_are_clear(name):
    grid = load_map(shared(f"maps/nav2/{name}.yaml"))
    planner = Planner(grid, route_graph=load_graph(shared(f"graphs/{name}_graph.geojson")))
    for start, goal in connected_pairs(planner, np.random.default_rng(0), 10):
        path = planner.plan(grid.centre_of(start), grid.centre_of(goal))
        assert least_clearance(grid, path.poses) >= 0.22
