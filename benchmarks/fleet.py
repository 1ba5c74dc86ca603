"""Tables of costs against SciPy's Dijkstra, and a wall across a great many lanes."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from astar_planner import GridMap, Planner, RouteGraph
from benchmarks.timing import Row, time_each
from benchmarks.workloads import lattice, queries

ROBOTS, STATIONS, LANES = 20, 200, 100_000
TABLE = f"`costs`, {ROBOTS} x {STATIONS}"


def table(
    name: str, grid: GridMap, count: int, seed: int, lanes: RouteGraph | None = None
) -> Iterator[Row]:
    """Without `prepare`. SciPy's time leaves out building its graph."""
    planner = Planner(grid)
    cells = [start for start, _ in queries(planner, ROBOTS + STATIONS, seed)]
    points = [grid.centre_of(cell) for cell in cells]
    planner.costs(points[:1], points[:1])
    ours = time_each(planner.costs, [(points[:ROBOTS], points[ROBOTS:])], "costs")
    graph, starts = (
        _graph_of(planner),
        np.ravel_multi_index(np.transpose(cells[:ROBOTS]), grid.shape),
    )
    peer = time_each(dijkstra, [(graph, True, starts)], "SciPy")
    yield Row(TABLE, name, ours, "SciPy's Dijkstra", peer)
    yield Row("`cost_field`", name, time_each(planner.cost_field, zip(points[:10]), "field"))
    tasks = [(start, points[ROBOTS:]) for start in points[:ROBOTS]]
    nearest = time_each(planner.plan_to_nearest, tasks, "nearest")
    yield Row(f"`plan_to_nearest` of {STATIONS}", name, nearest)
    planner.update_route_graph(lanes or lattice(grid, 400))
    with_lanes = time_each(planner.costs, [(points[:ROBOTS], points[ROBOTS:])], "lanes")
    yield Row(f"{TABLE}, with lanes", name, with_lanes, "no lanes", ours)


def wall_across_lanes() -> Iterator[Row]:
    """Corner to corner of a 100 m square. Each time the wall is new, and open only at one end."""
    floor = np.zeros((2000, 2000), np.int8)
    planner, seconds = Planner(GridMap(floor), route_graph=lattice(GridMap(floor), LANES)), []
    for row in range(800, 1300, 100):
        walled = floor.copy()
        walled[row : row + 2, :1900] = 100
        planner.update_map(GridMap(walled))
        seconds += time_each(planner.plan, [((2, 2), (2, 98))], "wall")
    yield Row("`plan` round a new wall", f"{LANES:,} lanes", seconds)


def _graph_of(planner: Planner) -> csr_matrix:
    costs, (rows, cols) = np.pad(planner.cell_costs, 1, constant_values=np.inf), planner.grid.shape
    nodes, edges = np.arange(rows * cols).reshape(rows, cols), []

    def at(row: int, col: int) -> np.ndarray:
        return costs[1 + row : 1 + row + rows, 1 + col : 1 + col + cols]

    for row, col in ((0, 1), (1, 0), (1, 1), (1, -1)):
        cost = (at(0, 0) + at(row, col)) / 2 * np.hypot(row, col)
        legal = np.isfinite(cost + at(row, 0) + at(0, col))
        edges.append((cost[legal], nodes[legal], nodes[legal] + row * cols + col))
    cost, sources, targets = map(np.concatenate, zip(*edges, strict=True))
    one_way = csr_matrix((cost, (sources, targets)), (nodes.size, nodes.size))
    return one_way + one_way.T
