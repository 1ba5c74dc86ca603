"""The shipped robots drive seeded trips, and ask for their path each second, as under Nav2.

The robot is late, slow to steer and unsure of its pose. `pytest -rP` shows the figures.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pytest
from scipy import ndimage

from astar_planner import Planner, PlanningError, Settings, load_map
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.model.geometry import wrap_angle
from astar_planner.node_settings import NodeSettings
from astar_planner.sim.base import BaseSettings
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings, OffPathError
from astar_planner.sim.follower import Follower
from support.bodies import bodies, least_distance, squares
from support.driving import BODY_RADIUS, corner_errors, distances_to_polyline, robot_at, run
from support.pursuit_model import GOAL_TOLERANCE, PlainPursuit
from support.shared import ROOT, shared
from support.worlds import room

OFFICE = load_map(ROOT / "maps/office.yaml")
RACKS = [(x, y, x + 1, y + 4) for x in (3, 6.4, 9.8, 13.2) for y in (0, 7)]
WAREHOUSE = room(*RACKS, (17, 5, 17.4, 5.4), size=(20, 14), origin=(-3, 2, 0.4))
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
few_and_all = pytest.mark.parametrize("count", [4, pytest.param(200, marks=pytest.mark.slow)])


class Trip:
    """Its first path is planned at once, which raises PlanningError if there is none."""

    def __init__(self, planner, start, goal, via, seed):
        self.planner = planner
        self.goal = goal
        self.via = via
        self.name = f"seed {seed}, from {start} via {via} to {goal}"
        of_the_base = BaseSettings.options().keys() & Settings.options().keys()
        self.control = ControlSettings(**{n: getattr(planner.settings, n) for n in of_the_base})
        self.robot = robot_at(start, self.control, seed)
        self.path = planner.plan(self.robot.measured_pose, goal, via)
        self.routes = [self.path]  # each path that was not just the rest of the one before
        self.planned = self.path.length

    def drive(self, controller):
        """Returns the true track. Fails if the robot does not come in, or makes a loop."""
        track = run(self.robot, controller, self.control, 120 + 10 * self.planned, self._replan)
        driven = np.hypot(*np.diff(track[:, :2], axis=0).T).sum()
        assert driven < 1.05 * self.planned + 0.5, f"{driven:.1f} m for {self.planned:.1f} m"
        return track

    def _replan(self, pose):
        previous = self.path
        self.path = self.planner.plan(pose, self.goal, self.via, previous=previous)
        kept = len(self.path.poses) - 1
        if kept and not np.array_equal(self.path.poses[1:], previous.poses[-kept:]):
            self.routes.append(self.path)
            # A longer way is no loop if it is cheaper, as one with less reversing may be.
            if self.planner.remaining_cost(self.path) < self.planner.remaining_cost(previous):
                self.planned += max(self.path.length - previous.length, 0)
        return self.path.poses


class Site:
    """A shipped robot on a map, with Shapely as the judge of contact."""

    def __init__(self, file, grid):
        parameters = load_parameters(ROOT / f"config/{file}.yaml")
        self.settings = NodeSettings(**parameters | {"max_planning_time": 600}).for_planner()
        self.planner = Planner(grid, self.settings)
        is_floor = (grid.occupancy >= 0) & (grid.occupancy < self.settings.occupied_threshold)
        faces = ndimage.binary_dilation(is_floor) & ~is_floor
        self.obstacles = squares(grid, faces, rim=True)
        self.floor = np.argwhere(is_floor)
        self.refused = 0

    def random_pose(self, random):
        """Wherever the padded body fits, so also hard against the padding."""
        while True:
            x, y = self.planner.grid.centre_of(random.choice(self.floor))
            pose = float(x), float(y), random.uniform(-math.pi, math.pi)
            body = bodies(self.settings, np.array([pose]))
            if not self.obstacles.query(body, "dwithin", self.settings.margin + 1e-6).size:
                return pose

    def trips(self, with_vias):
        """One in five may have a via point."""
        for seed in range(1, 2000):
            random = np.random.default_rng(seed)
            start, goal, via = (self.random_pose(random) for _ in range(3))
            vias = [via[:2]] if with_vias and seed % 5 == 0 else []
            try:
                yield Trip(self.planner, start, goal, vias, seed)
            except PlanningError:  # a car that faces a wall, say
                self.refused += 1
        pytest.fail("nearly every trip is refused")


@dataclass
class Figures:
    error: float  # from the path, at the worst corner
    clearance: float
    miss: float
    askew: float
    metres: float
    seconds: float
    changed_route: bool


def follow(site, trip):
    track = trip.drive(Follower(trip.path.poses, trip.control))
    polygon = site.settings.polygon
    errors = [
        distances_to_polyline(track, route.poses)
        if polygon is None
        else corner_errors(track, route.poses, polygon)
        for route in trip.routes
    ]
    clearance = least_distance(site.obstacles, site.settings, track, samples=1)
    figures = Figures(
        error=np.min(errors, axis=0).max(),
        clearance=clearance - BODY_RADIUS if polygon is None else clearance,
        miss=math.dist(track[-1, :2], trip.goal[:2]) - trip.path.goal_offset,
        askew=abs(wrap_angle(track[-1, 2] - trip.goal[2])),
        metres=trip.routes[0].length,
        seconds=len(track) * CONTROL_PERIOD,
        changed_route=len(trip.routes) > 1,
    )
    assert figures.clearance > 0, "contact"
    assert figures.error < 0.05, figures
    assert figures.miss < 0.05, figures
    assert figures.askew < 0.05, figures
    return figures


def outcomes(trips, count, attempt):
    """The results, and a line for each trip that failed."""
    results = []
    failures = []
    for trip in islice(trips, count):
        try:
            results.append(attempt(trip))
        except (AssertionError, OffPathError, PlanningError, TimeoutError, ValueError) as error:
            failures.append(f"{trip.name}: {error!r:.300}")
    return results, failures


def assert_all_arrive(site, count):
    results, failures = outcomes(site.trips(with_vias=True), count, partial(follow, site))
    assert results, failures
    metres = sum(each.metres for each in results)
    seconds = sum(each.seconds for each in results)
    print(
        f"{len(results)} arrived, {metres:.0f} m at {metres / seconds:.2f} m/s, "
        f"{site.refused} refused, {sum(each.changed_route for each in results)} changed route, "
        f"largest error {max(each.error for each in results):.3f} m, "
        f"least clearance {min(each.clearance for each in results):.3f} m, "
        f"ended within {max(each.miss for each in results):.3f} m "
        f"and {max(each.askew for each in results):.3f} rad"
    )
    assert not failures, "\n".join(failures)


@few_and_all
@pytest.mark.parametrize("file", ["planner", "amr", "forklift", "car", "omni"])
def test_every_trip_arrives_with_no_contact_and_no_loop(file, count):
    assert_all_arrive(Site(file, WAREHOUSE if file == "forklift" else OFFICE), count)


@pytest.mark.slow
@pytest.mark.parametrize("name", PUBLIC_MAPS)
def test_so_does_the_round_robot_on_public_maps(name):
    assert_all_arrive(Site("planner", load_map(shared(f"maps/{name}"))), 25)


@few_and_all
def test_a_pure_pursuit_that_does_not_slow_for_its_steering_brings_the_car_in(count):
    site = Site("car", room(size=(16, 16)))
    metres_from_middle = np.abs(site.floor - site.floor.mean(axis=0)).max(axis=1) * 0.05
    site.floor = site.floor[metres_from_middle < 4]

    def pursue(trip):
        track = trip.drive(PlainPursuit(trip.path.poses))
        assert math.dist(track[-1, :2], trip.goal[:2]) < GOAL_TOLERANCE

    results, failures = outcomes(site.trips(with_vias=False), count, pursue)
    print(f"{len(results)} of {count} came in", *failures, sep="\n")
    assert not site.refused
    assert len(results) >= 0.98 * count
