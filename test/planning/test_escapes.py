"""Leaving a start that is beside a wall, or on forbidden floor, judged with Shapely."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest
import shapely

from astar_planner import NoPathError, Planner, PlanningError, Settings, Zone, Zones
from support.bodies import AMR, CAR, FORKLIFT, assert_promises, bodies
from support.worlds import room

pytestmark = pytest.mark.compiled

HALL = (20, 12)
ROBOTS = {"amr": AMR, "backing": replace(AMR, allow_reversing=True), "car": CAR, "fork": FORKLIFT}


def gaps(settings, poses, box):
    return shapely.distance(bodies(settings, poses, samples=4), shapely.box(*box[:4]))


def planned(planner, start, goal):
    path = planner.plan(start, goal)
    assert_promises(planner, path, start, goal)
    return path


@pytest.mark.parametrize("gap", [0.002, 0.01, 0.03, 0.05, 0.052, 0.06])
@pytest.mark.parametrize("robot", ROBOTS)
def test_a_body_parked_along_a_wall_steers_off_it(robot, gap):
    settings, wall = ROBOTS[robot], (0, 0, 20, 0.1)
    start = (3, 0.1 + gap + settings.polygon[:, 1].max(), 0)
    path = planned(Planner(room(wall, size=HALL), settings), start, (8, 8, 2))
    assert gaps(settings, path.poses, wall).min() >= gap / 2 - 1e-6


@pytest.mark.parametrize("post_y", [0.75, 0.8, 0.9])
def test_a_close_wall_is_no_licence_to_graze_a_post(post_y):
    wall, post = (0, 0, 20, 0.1), (7.2, post_y, 7.3, post_y + 0.1)
    planner = Planner(room(wall, post, size=HALL), ROBOTS["backing"])
    path = planned(planner, (6, 0.41, 0), (11, 5))
    assert gaps(AMR, path.poses, post).min() >= 0.05 - 1e-6


@pytest.mark.parametrize("robot", ROBOTS)
def test_only_the_area_that_the_tail_is_in_is_lifted(robot):
    settings = ROBOTS[robot]
    x = settings.polygon[:, 0]
    start = (4.99 - x.min(), 6, 0)
    edge = round((start[0] + x.max() + 0.3) / 0.05) * 0.05
    ahead = (edge, 4, edge + 0.3, 8)
    mask = room((2, 4, 5, 8), ahead, size=HALL)
    try:
        path = planned(Planner(room(size=HALL), settings, keepout=mask), start, (15, 6))
    except PlanningError:
        assert settings.minimum_turning_radius  # there is little room between the two
        return
    assert gaps(settings, path.poses, ahead).min() >= 0.05 - 1e-6


@pytest.mark.parametrize("width", [0.05, 0.6, 6])
@pytest.mark.parametrize("robot", ROBOTS)
def test_an_area_that_the_nose_has_grazed_is_left_on_the_near_side(robot, width):
    settings = ROBOTS[robot]
    start = (7.01 - settings.polygon[:, 0].max(), 6, 0)
    mask = room((7, 2.5, 7 + width, 12), size=HALL)
    try:
        path = planned(Planner(room(size=HALL), settings, keepout=mask), start, (17, 6))
    except PlanningError:
        assert robot == "car"
        assert width < 1  # it cannot turn round without coming out beyond
        return
    assert path.poses[path.clear_from, 0] < 7
    assert path.poses[:, 1].min() < 2.5


def test_an_unknown_cell_under_the_body_opens_no_other():
    grid = room((3, 6, 3.05, 6.05, -1), (3.7, 0, 3.8, 12, -1), size=HALL)
    with pytest.raises(NoPathError, match="unknown"):
        Planner(grid, AMR).plan((3, 6, 0), (8, 6))


def test_nor_does_one_under_a_disc():
    grid = room((3, 6, 3.05, 6.05, -1), (3.1, 0, 3.15, 12, -1), size=HALL)
    with pytest.raises(NoPathError, match="unknown"):
        Planner(grid, Settings(start_tolerance=1)).plan((3.04, 6.02), (8, 6))


@pytest.mark.parametrize("depth", [0.01, 0.05, 0.15, 0.2])
def test_a_disc_just_inside_a_strip_is_not_sent_across(depth):
    with pytest.raises(NoPathError, match="keepout"):
        Planner(room(), keepout=room((2, 0, 2.6, 4))).plan((2 + depth, 2), (5, 2))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_wide_area_is_left_with_little_search(robot):
    planner = Planner(room(size=HALL), ROBOTS[robot], keepout=room((4, 2, 12, 10), size=HALL))
    path = planned(planner, (8, 6, 0.3), (17, 6))
    assert path.length < 10
    assert path.expanded < 40_000


def test_open_floor_behind_a_wall_is_not_the_near_side():
    grid, mask = room((4.9, 0, 5, 12), size=HALL), room((5, 0, 9, 12), size=HALL)
    assert planned(Planner(grid, AMR, keepout=mask), (5.4, 6, pi / 2), (15, 6)).clear_from


def test_a_way_that_a_zone_closes_is_blamed_on_the_zone():
    zone = Zone((np.array([(3, -1), (3.5, -1), (3.5, 5), (3, 5)]),), cost=100)
    with pytest.raises(NoPathError, match=r"closed by forbidden zones \(zones\)"):
        Planner(room(), zones=Zones([zone])).plan((1, 2), (5, 2))


@pytest.mark.parametrize("gap", [0.01, 0.1])
def test_a_body_beside_a_wall_in_an_area_leaves_both(gap):
    wall = 4.9, 0, 5, 12
    planner = Planner(room(wall, size=HALL), AMR, keepout=room((5, 0, 9, 12), size=HALL))
    path = planned(planner, (5.3 + gap, 3, pi / 2), (15, 6))
    assert gaps(AMR, path.poses, wall).min() >= gap / 2 - 1e-6
