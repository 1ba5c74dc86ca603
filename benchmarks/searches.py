"""`search` and `plan` against compiled A* from PyPI, and routes against NetworkX."""

import math
from collections.abc import Iterator

import nano_astar
import networkx
import numpy as np
from scipy.spatial import Delaunay
from w9_pathfinding.envs import DiagonalMovement, Grid
from w9_pathfinding.pf import AStar

from astar_planner import GridMap, Planner, RouteGraph, Settings
from benchmarks.timing import Row, time_each
from benchmarks.workloads import Query, in_metres, queries

W9 = "w9-pathfinding's A*"


def time_w9(planner: Planner, pairs: list[Query]) -> list[float]:
    costs = planner.cell_costs
    grid = Grid(
        np.where(np.isfinite(costs), costs, -1).tolist(),
        diagonal_movement=DiagonalMovement.only_when_no_obstacle,
        diagonal_movement_cost_multiplier=math.sqrt(2),
    )
    return time_each(AStar(grid).find_path, [(a[::-1], b[::-1]) for a, b in pairs], "w9")


def graded(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    planner = Planner(grid)
    pairs = queries(planner, count, seed)
    peer = time_w9(planner, pairs)
    yield Row("`search`, no tables", name, time_each(planner.search, pairs, name), W9, peer)
    yield Row("`prepare`", name, time_each(planner.prepare, [()], name))
    yield Row("`search` after `prepare`", name, time_each(planner.search, pairs, name), W9, peer)
    trips = in_metres(grid, pairs)
    yield Row("`plan` after `prepare`", name, time_each(planner.plan, trips, name), W9, peer)


def uniform(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    planner = Planner(grid, Settings(robot_radius=0, inflation_radius=0))
    pairs = queries(planner, count, seed)
    walls = np.isinf(planner.cell_costs).astype(np.uint8)
    peer = time_each(
        lambda a, b: nano_astar.astar(walls, a, b, heuristic="octile", diagonal=True), pairs, "nano"
    )
    for what in ("Uniform `search`, no tables", "Uniform `search` after `prepare`"):
        yield Row(what, name, time_each(planner.search, pairs, name), "nano-astar", peer)
        planner.prepare()


def road_graph(nodes: int, count: int, seed: int) -> Iterator[Row]:
    """Two-way streets between random junctions, each up to 30% longer than the straight line."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, math.sqrt(nodes) * 100, (nodes, 2))
    streets = np.unique(np.sort(Delaunay(points).simplices[:, :2]), axis=0)
    lengths = np.hypot(*(points[streets[:, 0]] - points[streets[:, 1]]).T)
    costs = (lengths * rng.uniform(1, 1.3, len(streets))).tolist()
    edges = [(a, b, cost) for (a, b), cost in zip(streets.tolist(), costs, strict=True)]
    edges += [(b, a, cost) for a, b, cost in edges]
    positions = dict(enumerate(map(tuple, points.tolist())))
    ours, theirs = RouteGraph(edges, positions), networkx.DiGraph()
    theirs.add_weighted_edges_from(edges)
    junctions = sorted(max(networkx.weakly_connected_components(theirs), key=len))
    pairs = rng.choice(junctions, (count, 2)).tolist()

    def their_route(start: int, goal: int) -> None:
        networkx.astar_path(theirs, start, goal, lambda a, b: math.dist(positions[a], positions[b]))

    ours.search(*pairs[0])
    seconds, peer = (
        time_each(ours.search, pairs, "route"),
        time_each(their_route, pairs, "NetworkX"),
    )
    yield Row("`RouteGraph.search`", f"{nodes:,} nodes", seconds, "NetworkX's A*", peer)
