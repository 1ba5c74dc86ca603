"""The promises for shaped robots, on random maps and bodies."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

from astar_planner import GridMap, Path, Planner, PlanningError, Settings
from support import bodies
from support.bodies import AMR, CAR, FORKLIFT, assert_promises, random_robot
from support.seeds import seeds
from support.shared import shared
from support.worlds import random_map, room

pytestmark = pytest.mark.compiled

SLACK = 0.1  # metres; this and the bound are those of docs/footprints.md
BOUND, WORST_KNOWN = 1.3, 1.5


@pytest.mark.parametrize("first_seed", seeds(range(0, 80, 10), quick=2))
def test_paths_are_clear_drivable_and_exact(first_seed):
    planned = 0
    for seed in range(first_seed, first_seed + 10):
        rng = np.random.default_rng(seed)
        grid = random_map(rng, 110)
        settings = random_robot(
            rng,
            allow_unknown=rng.random() < 0.3,
            map_is_costmap=rng.random() < 0.1,
            path_spacing=rng.choice([0.013, 0.05, 0.05, 0.4]),
            cost_travel_multiplier=rng.choice([0, 2, 2, 50]),
            smooth=rng.random() < 0.9,
        )
        if not settings.minimum_turning_radius:
            settings = replace(settings, allow_sideways=seed % 3 == 0)
        planner = Planner(grid, settings)
        for goal_size, vias in ((2, 0), (3, 0), (3, 0), (3, 1)):
            points = rng.uniform(0.15, 0.85, (3, 2)) * grid.shape[::-1]
            start, goal, via = [(*grid.to_world(*each), rng.uniform(-4, 4)) for each in points]
            try:
                path = planner.plan(start, goal[:goal_size], [via[:2]] * vias)
            except PlanningError:
                continue
            assert_promises(planner, path, start, goal[:goal_size])
            planned += 1
    assert planned >= 8


@pytest.mark.parametrize("seed", seeds(range(10)))
@pytest.mark.parametrize("robot", [AMR, CAR, FORKLIFT, None], ids=["amr", "car", "fork", "random"])
def test_a_drive_with_slack_is_found_within_the_bound(robot, seed):
    rng = np.random.default_rng(seed)
    settings = replace(robot or random_robot(rng, 0.5), goal_tolerance=0, max_planning_time=60)
    settings = replace(settings, steering_distance=0)
    drive = bodies.random_drive(rng, settings)
    planner = Planner(bodies.tunnel_round(settings, drive, SLACK), settings)
    path = planner.plan(drive[0], drive[-1])
    assert_promises(planner, path, drive[0], drive[-1])
    assert planner.remaining_cost(path) <= BOUND * planner.remaining_cost(Path(drive, 0.0))


@pytest.mark.parametrize("number", range(1, 6))
def test_the_hardest_known_drives_are_found_within_their_bound(number):
    case = np.load(shared(f"cases/cheaper_drive_{number}.npz"))
    given = json.loads(str(case["settings"]))
    settings = Settings(**given, steering_distance=0, goal_tolerance=0, max_planning_time=60)
    planner, drive = (
        Planner(GridMap(case["occupancy"], 0.05, case["origin"]), settings),
        case["drive"],
    )
    path = planner.plan(drive[0], drive[-1])
    assert_promises(planner, path, drive[0], drive[-1])
    assert planner.remaining_cost(path) <= WORST_KNOWN * planner.remaining_cost(Path(drive, 0.0))


def shortest_by_root_finding(rng, goal, radius, penalty):
    """The cheapest of many three-part curves from the origin, each fitted numerically."""

    def miss(lengths, bends):
        place, yaw = 0j, 0.0
        for length, bend in zip(lengths, bends, strict=True):
            turn = length * bend / radius
            place += length * np.sinc(turn / math.tau) * np.exp(1j * (yaw + turn / 2))
            yaw += turn
        return place.real - goal[0], place.imag - goal[1], math.sin((yaw - goal[2]) / 2)

    words = [(1, 0, 1), (1, 0, -1), (-1, 0, 1), (-1, 0, -1), (1, -1, 1), (-1, 1, -1)] * 6
    low = -6 if penalty else 0
    fits = [
        least_squares(miss, rng.uniform(low / 2, 4, 3), bounds=(low, 20), args=[w]) for w in words
    ]
    return min(np.maximum(fit.x, -penalty * fit.x).sum() for fit in fits if fit.cost < 1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_on_open_floor_the_path_is_about_the_shortest_curve(seed):
    rng = np.random.default_rng(seed)
    settings = replace(CAR, allow_reversing=bool(seed % 2), steering_distance=0)
    penalty, goal = settings.reverse_penalty * settings.allow_reversing, rng.uniform(-3, 3, 3)
    planner = Planner(room(size=(14, 14), origin=(-7, -7, 0)), settings)
    lengths = bodies.steps_of(planner.plan((0, 0, 0), goal).poses)[0]
    shortest = shortest_by_root_finding(rng, goal, settings.minimum_turning_radius, penalty)
    assert np.maximum(lengths, -penalty * lengths).sum() <= 1.1 * shortest
