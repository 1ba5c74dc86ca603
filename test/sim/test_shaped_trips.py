"""The shipped robots plan seeded trips and drive them. `pytest -rP` shows the figures."""

import math

import numpy as np
import pytest

from astar_planner import NoPathError, Planner, Settings, load_map
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.model.geometry import wrap_angle
from astar_planner.sim.control import ControlSettings
from support.bodies import bodies, cusps, walls
from support.driving import corner_errors, drive
from support.shared import ROOT
from support.worlds import room

OFFICE = load_map(ROOT / "maps/office.yaml")
RACKS = [(x, y, x + 1, y + 4) for x in (3, 6.4, 9.8, 13.2) for y in (0, 7)]
WAREHOUSE = room(*RACKS, (17, 5, 17.4, 5.4), size=(20, 14), origin=(-3, 2, 0.4))


def random_poses(obstacles, grid, settings, random):
    """Wherever the padded body fits, so also hard against the padding."""
    free = np.argwhere(grid.occupancy == 0)
    while True:
        pose = *grid.centre_of(random.choice(free)), random.uniform(-math.pi, math.pi)
        body = bodies(settings, np.array([pose]))
        if not obstacles.query(body, "dwithin", settings.margin + 1e-6).size:
            yield pose


@pytest.mark.parametrize(
    ("robot", "grid", "trips"),
    [("amr", OFFICE, 67), ("forklift", WAREHOUSE, 67), ("car", OFFICE, 66)],
)
def test_every_trip_arrives_untouched(robot, grid, trips):
    settings = Settings(**load_parameters(ROOT / f"config/{robot}.yaml"), max_planning_time=600)
    control = ControlSettings(minimum_turning_radius=settings.minimum_turning_radius)
    planner, obstacles = Planner(grid, settings), walls(grid, settings)
    poses = random_poses(obstacles, grid, settings, np.random.default_rng(0))
    errors, refused, length, stops, seconds = [], 0, 0.0, 0, 0.0
    while len(errors) < trips:
        start, goal = next(poses), next(poses)
        try:
            path = planner.plan(start, goal)
        except NoPathError:  # a car that faces a wall, say
            refused += 1
            assert refused < 10 * trips
            continue
        track = drive(path.poses, start, control)
        trip = f"from {start} to {goal}"
        assert not obstacles.query(bodies(settings, track), "intersects").size, trip
        assert math.dist(track[-1, :2], goal[:2]) < path.goal_offset + 0.03, trip
        assert abs(wrap_angle(track[-1, 2] - goal[2])) < 0.05, trip
        errors.append(corner_errors(track, path.poses, settings.polygon).max())
        assert errors[-1] < settings.footprint_padding, trip
        length, stops = length + path.length, stops + cusps(path.poses)
        seconds += len(track) / 20

    print(
        f"{robot}: {length:.0f} m and {stops} cusps in {seconds:.0f} s, {refused} refused, "
        f"largest error at a corner {max(errors):.3f} m"
    )
