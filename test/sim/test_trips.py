"""Seeded trips, planned with default settings and driven. `pytest -rP` shows the figures."""

import math

import numpy as np
import pytest
from scipy import ndimage, spatial

from astar_planner import Planner, load_map
from astar_planner.model.geometry import wrap_angle
from support.driving import BODY_RADIUS, distances_to_polyline, drive
from support.shared import ROOT, shared

PUBLIC_MAPS = [
    "nav2/depot.yaml",
    "nav2/warehouse.yaml",
    "nav2/tb3_sandbox.yaml",
    "nav2/100by100_20.yaml",
    "willow/willow-2010-02-18-0.10.yaml",
    "stata_basement_yaw/stata_basement.yaml",
    "levine_lobby_ascii/levinelobby.yaml",
    "izs_carpark_big_rgba/map.yaml",
]
TRIPS = 25


def random_poses(planner, grid, random):
    """Anywhere within unblocked cells of the largest region, so also hard against the margin."""
    regions, _ = ndimage.label(np.isfinite(planner.cell_costs))
    rows, cols = np.nonzero(regions == 1 + np.bincount(regions.ravel())[1:].argmax())
    while True:
        index = random.integers(len(rows))
        x, y = grid.to_world(cols[index] + random.random(), rows[index] + random.random())
        yield x, y, random.uniform(-math.pi, math.pi)


class Obstacles:
    def __init__(self, grid):
        self.grid = grid
        self.centres = np.argwhere(grid.occupancy >= 65)[:, ::-1] + 0.5
        self.tree = spatial.cKDTree(self.centres)

    def least_distance(self, track):
        """From any point of the track to any occupied square."""
        points = np.column_stack(self.grid.to_grid(track[:, 0], track[:, 1]))
        reach = self.tree.query(points)[0].min() + 1
        return self.grid.resolution * min(
            np.hypot(*np.maximum(np.abs(self.centres[near] - point) - 0.5, 0).T).min()
            for point, near in zip(points, self.tree.query_ball_point(points, reach), strict=True)
            if near
        )


@pytest.mark.parametrize(
    "name", ["office", *(pytest.param(name, marks=pytest.mark.slow) for name in PUBLIC_MAPS)]
)
def test_every_trip_arrives_untouched(name):
    grid = load_map(ROOT / "maps/office.yaml" if name == "office" else shared(f"maps/{name}"))
    planner, obstacles = Planner(grid), Obstacles(grid)
    poses = random_poses(planner, grid, np.random.default_rng(0))
    errors, clearances, length, via_trips = [], [], 0.0, range(0, TRIPS, 5)
    for trip in range(TRIPS):
        start, goal = next(poses), next(poses)
        path = planner.plan(start, goal, via=[next(poses)[:2]] if trip in via_trips else [])
        track = drive(path.poses, start)
        errors.append(distances_to_polyline(track, path.poses).max())
        clearances.append(obstacles.least_distance(track))
        length += path.length
        assert math.dist(track[-1, :2], goal[:2]) < path.goal_offset + 0.03
        assert abs(wrap_angle(track[-1, 2] - goal[2])) < 0.05

    print(
        f"{name}: {length:.0f} m, largest tracking error {max(errors):.3f} m, "
        f"least clearance {min(clearances):.3f} m"
    )
    assert max(errors) < 0.05
    assert min(clearances) > BODY_RADIUS
