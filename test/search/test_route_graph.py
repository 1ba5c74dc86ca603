from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from astar_planner import (
    GridMap,
    MapError,
    NoPathError,
    Planner,
    RouteGraph,
    Settings,
    Zone,
    Zones,
    load_graph,
    load_map,
)
from support.oracles import costs_from, distances_to_walls, least_clearance, turns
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
    assert planner.plan((1, 1), (9, 5)).length == pytest.approx(np.hypot(8, 4), abs=0.1)


def test_a_lane_that_is_too_narrow_for_this_robot_is_skipped():
    graph = RouteGraph([*pairwise("ab"), *pairwise("adcb")], CORNERS)
    grid = room((5, 1.15, 5.2, 3), (5, 0, 5.2, 0.85), size=HALL)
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


LONG_LANE_ENDS = {0: (1, 3), 1: (9, 3)}
LONG_LANE = RouteGraph([(0, 1)], LONG_LANE_ENDS)


def test_the_robot_passes_an_obstacle_on_its_lane_and_rejoins():
    planner = Planner(room(size=HALL), Settings(off_lane_weight=20), route_graph=LONG_LANE)
    planner.update_obstacles([(5, 3)])
    path = planner.plan((1, 3), (9, 3))
    off_lane = path.poses[np.abs(path.poses[:, 1] - 3) > 0.03, 0]
    assert 3.3 < off_lane.min() < off_lane.max() < 6.7
    assert np.nansum(path.lane_costs) == pytest.approx(8.5, abs=0.6)
    assert planner.remaining_cost(path) < np.inf


@pytest.mark.parametrize("mark", [(5, 1), (4.75, 1.1), (9, 1)], ids=["on", "beside", "at a node"])
def test_a_small_obstacle_is_no_reason_to_take_other_lanes(mark):
    ends = {**CORNERS, "e": (9, 4)}
    edges = [*pairwise("abe"), ("a", "d", 5), ("d", "c", 8), ("c", "e", 1)]
    planner = Planner(room(size=HALL), route_graph=RouteGraph(edges, ends))
    planner.update_obstacles([mark])
    path = planner.plan((1, 1), (9, 4))
    assert passes(path, (3, 1), 0.03)
    assert path.length < 12
    assert planner.costs([(1, 1)], [(9, 4)]) == pytest.approx(planner.remaining_cost(path), rel=0.1)


@pytest.mark.compiled
def test_a_robot_that_is_passing_an_obstacle_does_not_go_back_to_its_lane():
    planner = Planner(room(size=HALL), route_graph=RouteGraph([(0, 1), (1, 0)], LONG_LANE_ENDS))
    planner.update_obstacles([(5, 3)])
    for pose in planner.plan((1, 3), (9, 3)).poses[50:100:4]:
        assert planner.plan(pose[:2], (9, 3)).poses[:, 0].min() > pose[0] - 0.05


@pytest.mark.compiled
def test_a_bypass_that_a_zone_forbids_is_not_taken():
    graph = RouteGraph([*pairwise("ab"), *pairwise("adcb")], CORNERS)
    against = Zones([Zone(([(4.7, 0), (5.3, 0), (5.3, 4), (4.7, 4)],), np.pi)])
    assert passes(
        Planner(room(size=HALL), route_graph=graph, zones=against).plan((1, 1), (9, 1)), (5, 5)
    )


def test_an_obstacle_behind_the_robot_changes_nothing():
    planner = Planner(room(size=HALL), route_graph=LONG_LANE)
    before = planner.plan((4, 3.4), (9, 3.5))
    planner.update_obstacles([(2, 3)])
    assert np.array_equal(planner.plan((4, 3.4), (9, 3.5)).poses, before.poses)


@pytest.mark.parametrize("seed", range(1, 21))
def test_costs_with_lanes_equal_dijkstra_over_floor_and_lanes(seed):
    """Two-way lanes between cells' centres, too short to be cut up, some of them through a wall.

    The wall is too long to be passed."""
    rng, weight = np.random.default_rng(seed), seed % 5 * 3 + 1
    occupancy = np.zeros((26, 12), np.int8)
    occupancy[:25, 6] = 100
    cells = np.argwhere(occupancy[:12] == 0)[rng.choice(132, 40, replace=False)]
    gaps = np.hypot(*(cells[:, None] - cells).T)
    pairs = [(a, b) for a, b in np.argwhere((gaps > 0) & (gaps < 4)) if (a + b) % 3]
    edges = [(a, b, 0.1 * gaps[a, b] * rng.uniform(0.2, 2)) for a, b in pairs]
    grid = GridMap(occupancy, 0.1)
    points = [grid.centre_of(cell) for cell in cells]
    settings = Settings(robot_radius=0, inflation_radius=0, off_lane_weight=weight)
    planner = Planner(grid, settings, route_graph=RouteGraph(edges, dict(enumerate(points))))

    fields = [costs_from(planner.cell_costs, 0.1, tuple(cell)) for cell in cells]
    direct = weight * np.array([field[tuple(cells.T)] for field in fields])
    for a, b, cost in edges:
        line = np.linspace(points[a], points[b], 241)
        if distances_to_walls(grid, line).min() > 1e-6:
            direct[a, b] = min(direct[a, b], cost)
    assert planner.costs(points, points) == pytest.approx(dijkstra(direct), abs=1e-4)


@pytest.mark.compiled
def test_costs_and_the_nearest_goal_are_priced_as_plans_are():
    planner = Planner(room((4.5, 0.5, 5, 1.5), size=HALL), route_graph=ONE_WAY_RING)
    start, goals = (2, 1), [(1, 2.5), (9, 2), (7, 1), (5, 3)]
    planned = [planner.remaining_cost(planner.plan(start, goal)) for goal in goals]
    assert planner.costs([start], goals)[0] == pytest.approx(planned, rel=0.1)
    assert planner.plan_to_nearest(start, goals).goal_index == np.argmin(planned)


@pytest.mark.compiled
def test_a_lane_of_enormous_cost_does_not_stall_the_search():
    """The floor is one-way there too, so nothing reaches the goal and all of it is flooded."""
    graph = RouteGraph([(0, 1, 1e30), (2, 3, 1e30)], {0: (1, 1), 1: (5, 1), 2: (3, 1), 3: (3, 3)})
    grid, settings = room((0, 2, 6, 4, 99)), Settings(robot_radius=0, map_is_costmap=True)
    planner = Planner(grid, replace(settings, lane_width=3), route_graph=graph)
    assert planner.costs([(4, 1)], [(2, 1), (5, 1)]).tolist() == [[np.inf, pytest.approx(4)]]
