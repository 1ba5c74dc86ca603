"""A refusal says where it is, and nothing is called reachable that the body cannot reach."""

import math
from dataclasses import replace

import numpy as np
import pytest

from astar_planner import NoPathError, Planner, PlanningError, Settings, load_map
from astar_planner.formats.tables import load_places
from astar_planner.search.deadline import Deadline
from support import bodies
from support.bodies import AMR, FORKLIFT
from support.shared import ROOT
from support.worlds import room

compiled = pytest.mark.compiled


def halls(*doors):
    """A wall along x = 6, with doors given as their lower edge and width."""
    openings = [(5.9, low, 6.1, low + width, 0) for low, width in doors]
    return room((5.9, 0, 6.1, 8), *openings, size=(12, 8))


def refusal(planner, start, goal):
    with pytest.raises(PlanningError) as raised:
        planner.plan(start, goal)
    return raised.value


def test_the_gap_that_comes_nearest_is_named():
    planner = Planner(halls((1, 0.4), (4, 0.3), (6, 0.5)), Settings(robot_radius=0.3))
    error = refusal(planner, (2, 1), (10, 1))
    assert math.dist(error.place, (6, 6.25)) < 0.11
    assert "0.50 m wide, and the robot needs 0.60 m" in str(error)


def test_a_gap_on_the_way_is_named_and_not_its_twin_elsewhere():
    closet = (0, 6, 2, 6.1), (2, 6, 2.1, 8), (0.8, 6, 1.3, 6.1, 0)
    grid = room((5.9, 0, 6.1, 8), (5.9, 6.5, 6.1, 7, 0), *closet, size=(12, 8))
    error = refusal(Planner(grid, Settings(robot_radius=0.3)), (2, 4), (10, 1))
    assert math.dist(error.place, (6, 6.75)) < 0.11


@pytest.mark.parametrize("angle", [0.3, 0.8])
def test_a_slanting_gap_is_measured_across(angle):
    planner = Planner(bodies.slanted_door(angle, 0.4, size=6), Settings(robot_radius=0.35))
    error = refusal(planner, (-2, -1), (2, 1))
    assert math.hypot(*error.place) < 0.2
    assert 0.4 <= float(str(error).split(" m wide")[0].split()[-1]) < 0.5


@compiled
def test_a_forklift_before_a_narrow_door_is_told_of_the_door():
    planner = Planner(halls((3.5, 0.95)), FORKLIFT)
    error = refusal(planner, (2, 4, 0), (9, 4, 0))
    assert math.dist(error.place, (6, 3.975)) < 0.11
    assert "0.95 m wide, and the robot needs 1.00 m" in str(error)
    reachable = planner.reachable_from((2, 4, 0))
    assert reachable[:, :110].any()
    assert not reachable[:, 125:].any()
    regions = planner.regions()
    assert 0 < regions[80, 50] != regions[80, 180] > 0


@pytest.mark.parametrize(
    ("planner", "goal", "place"),
    [
        (lambda: Planner(halls()), (10, 1), (10, 1)),
        (lambda: Planner(halls()), (6, 1), (6, 1)),
        (lambda: Planner(halls()), (20, 1), (20, 1)),
        (lambda: Planner(halls((5, 1)), keepout=room((5, 4, 7, 7), size=(12, 8))), (10, 1), (6, 5)),
        (
            lambda: Planner(room((5.9, 0, 6.1, 8), (5.9, 5, 6.1, 6, -1), size=(12, 8))),
            (10, 1),
            (6, 5.5),
        ),
    ],
)
def test_each_kind_of_refusal_has_its_place(planner, goal, place):
    assert math.dist(refusal(planner(), (2, 1), goal).place, place) < 1.4


@compiled
def test_a_bend_that_the_body_cannot_take_is_refused_with_little_search():
    bend = (6, 0, 12, 12), (6, 2, 9, 2.75, 0), (8.25, 2, 9, 7, 0), (6.2, 7, 12, 12, 0)
    planner, seen = Planner(room(*bend, size=(12, 12)), replace(AMR, goal_tolerance=0)), []
    with pytest.raises(NoPathError, match="too tight") as raised:
        planner.plan((2, 9, 0), (10, 10, 0), observer=seen.append)
    assert math.dist(raised.value.place, (8.6, 2.4)) < 1
    assert len(seen[0].cells) < 40_000


@compiled
@pytest.mark.parametrize("seed", range(30))
def test_the_flood_never_rules_out_a_drive(seed):
    rng = np.random.default_rng(seed)
    settings = bodies.random_robot(rng, 0.5)
    drive = bodies.random_drive(rng, settings)
    grid = bodies.tunnel_round(settings, drive, slack=0.012)
    poses = grid.grid_poses(drive)
    if not all(grid.contains((int(y // 1), int(x // 1))) for x, y, _ in poses):
        pytest.skip("the base, which is outside the body, leaves the map")
    reach = Planner(grid, settings)._world.pose_search.reach
    flood = reach.flood_from(poses[:1], Deadline())
    assert all(reach.has_reached(flood, pose[None]) for pose in poses)


@compiled
def test_costs_agree_with_plan_for_the_forklift_in_the_office():
    planner = Planner(load_map(ROOT / "maps/office.yaml"), replace(FORKLIFT, max_planning_time=600))
    robots, stations = (
        load_places(ROOT / f"maps/office_{n}.csv").points for n in ("robots", "stations")
    )
    table = planner.costs(robots, stations)
    assert np.isfinite(table).any()
    for (row, column), cost in np.ndenumerate(table):
        try:
            planner.plan((*robots[row][:2], 0), stations[column])
        except PlanningError:
            assert cost == np.inf
        else:
            assert cost < np.inf
