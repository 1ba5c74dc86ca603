"""Slow, independent answers: SciPy's Dijkstra and brute-force geometry."""

import numpy as np
import pytest
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from astar_planner import NoPathError


def costs_from(cell_costs, resolution, start, connectivity=8):
    """The cost from `start` to every cell."""
    rows, cols = cell_costs.shape
    padded = np.pad(cell_costs, 1, constant_values=np.inf)
    index = np.arange(rows * cols).reshape(rows, cols)

    def shifted(row, col):
        return padded[1 + row : 1 + row + rows, 1 + col : 1 + col + cols]

    edges = []
    for row, col in [(0, 1), (1, 0), (1, 1), (1, -1)][: connectivity // 2]:
        cost = (cell_costs + shifted(row, col)) / 2 * np.hypot(row, col) * resolution
        legal = np.isfinite(cost + shifted(row, 0) + shifted(0, col))
        edges.append((cost[legal], index[legal], index[legal] + row * cols + col))
    cost, source, target = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_matrix((cost, (source, target)), shape=(index.size, index.size))
    return dijkstra(graph.tocsr(), directed=False, indices=index[start]).reshape(rows, cols)


def in_cells(grid, points):
    x, y, yaw = grid.origin
    rotation = np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
    return (np.asarray(points, float)[:, :2] - (x, y)) @ rotation / grid.resolution


def distances_to_walls(grid, points, threshold=51, unknown=False):
    """Metres from each world point to the nearest occupied square.

    With `unknown`, unknown squares and the map's edge count too.
    """
    is_wall = (grid.occupancy >= threshold) | (grid.occupancy < 0) & unknown
    centres, points = np.argwhere(is_wall)[:, ::-1] + 0.5, in_cells(grid, points)
    to_edge = np.minimum(points, grid.shape[::-1] - points).min(axis=1).clip(0)
    distances = to_edge if unknown else np.full(len(points), np.inf)
    if len(centres) > 200:  # the nearest square is among the nearest centres
        centres = centres[cKDTree(centres, balanced_tree=False).query(points, k=24)[1]]
    if centres.size:
        gaps = (np.abs(points[:, None] - centres) - 0.5).clip(0)
        distances = np.minimum(distances, np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1))
    return distances * grid.resolution


def densified(poses, parts=12):
    """The poses' positions, and `parts - 1` more on the line between each two."""
    places = np.arange((len(poses) - 1) * parts + 1) / parts
    return np.column_stack([np.interp(places, range(len(poses)), poses[:, i]) for i in (0, 1)])


def least_clearance(grid, poses, threshold=51, unknown=False):
    return distances_to_walls(grid, densified(np.asarray(poses)), threshold, unknown).min()


def values_under(grid, values, points):
    cols, rows = np.floor(in_cells(grid, points)).astype(int).T
    return values[rows, cols]


def cost_along(grid, cell_costs, poses):
    points = densified(poses, 40)
    middles, steps = (points[1:] + points[:-1]) / 2, np.hypot(*np.diff(points, axis=0).T)
    return (values_under(grid, cell_costs, middles) * steps).sum()


def expected_cell_costs(grid, settings):
    rows, cols = np.indices(grid.shape).reshape(2, -1)
    centres = np.column_stack(grid.to_world(cols + 0.5, rows + 0.5))
    threshold = 100 if settings.map_is_costmap else settings.occupied_threshold
    d = distances_to_walls(grid, centres, threshold, not settings.allow_unknown)
    d = d.reshape(grid.shape)
    value = grid.occupancy
    closeness = np.zeros(grid.shape)
    if settings.inflation_radius > settings.robot_radius and not settings.map_is_costmap:
        near = d <= settings.inflation_radius
        closeness[near] = np.exp(-settings.cost_scaling_factor * (d[near] - settings.robot_radius))
    closeness = np.where(value < 0, 1, np.maximum(closeness, value / 100))
    blocked = (value >= threshold) | (d < settings.robot_radius)
    blocked |= (value < 0) & (not settings.allow_unknown)
    blocked |= (value == 99) & settings.map_is_costmap
    return np.where(blocked, np.inf, 1 + settings.cost_travel_multiplier * closeness)


def steps(poses):
    return np.hypot(*np.diff(poses[:, :2], axis=0).T)


def turns(poses):
    """Degrees between each step and the next."""
    dx, dy = np.diff(poses[:, :2], axis=0).T
    return np.degrees(np.abs(np.diff(np.unwrap(np.arctan2(dy, dx)))))


def assert_searches_are_cheapest(planner, start, goals):
    """Costs equal Dijkstra's, and the cells form a legal chain that really costs that."""
    costs, resolution = planner.cell_costs, planner.grid.resolution
    expected = costs_from(costs, resolution, start, planner.settings.connectivity)
    for goal in goals:
        if np.isinf(expected[goal]):
            with pytest.raises(NoPathError):
                planner.search(start, goal)
            continue
        found = planner.search(start, goal)
        assert found.cost == pytest.approx(expected[goal], rel=1e-5)
        assert (tuple(found.cells[0]), tuple(found.cells[-1])) == (start, goal)
        (rows, cols), moves = found.cells.T, np.diff(found.cells, axis=0)
        assert (np.abs(moves).max(axis=1) == 1).all()
        assert planner.settings.connectivity == 8 or (np.abs(moves).sum(axis=1) == 1).all()
        assert np.isfinite(costs[rows[1:], cols[:-1]] + costs[rows[:-1], cols[1:]]).all()
        means = (costs[rows[1:], cols[1:]] + costs[rows[:-1], cols[:-1]]) / 2
        assert (means * np.hypot(*moves.T)).sum() * resolution == pytest.approx(found.cost)


def squares_of(grid):
    """[row, col]: each cell as a polygon."""
    rows, cols = np.indices(grid.shape)
    corners = [grid.to_world(cols + x, rows + y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    return shapely.polygons(np.transpose(corners, (2, 3, 0, 1)))
