"""One-way zones bind a shaped robot's direction of travel, whichever way it faces."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest
import shapely

from astar_planner import NoPathError, Planner, PlanningError
from astar_planner.model.zones import Zone, Zones
from support.bodies import AMR, CAR, FORKLIFT, assert_promises
from support.worlds import room

pytestmark = pytest.mark.compiled

ISLAND = room((5, 2.5, 9, 5.5), size=(14, 8))


def one_way(direction, *box):
    return Zone((np.array(shapely.box(*box).exterior.coords),), direction)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("robot", [AMR, CAR, FORKLIFT], ids=["amr", "car", "forklift"])
def test_no_step_in_a_zone_goes_against_it(robot, seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(2, (11, 8), (3, 2))
    zones = [one_way(rng.uniform(-pi, pi), *at, *at + rng.uniform(1, 4, 2)) for at in corners]
    planner, planned = Planner(room(size=(16, 13)), robot, zones=Zones(zones)), 0
    for start, goal in rng.uniform((2, 2, -pi), (14, 11, pi), (6, 2, 3)):
        try:
            path = planner.plan(start, goal)
        except PlanningError:
            continue
        assert_promises(planner, path, start, goal)
        planned += 1
        steps, points = np.diff(path.poses[:, :2] @ (1, 1j)), path.poses[:, :2]
        cell_centres = ((points[1:] + points[:-1]) / 2 // 0.05 + 0.5) * 0.05
        for zone in zones:
            inside = shapely.contains_xy(shapely.Polygon(zone.rings[0]), *cell_centres.T)
            assert (steps[inside] * np.exp(-1j * zone.direction)).real.min(initial=0) > -1e-7
    assert planned >= 4


def test_the_way_back_is_round_the_other_side_and_reversing_is_no_excuse():
    planner = Planner(ISLAND, replace(FORKLIFT, reverse_penalty=1))
    there, back = ((2, 1.2, 0), (11.5, 1.2, 0)), ((11.5, 1.2, 0), (2, 1.2, 0))
    assert planner.plan(*back).poses[:, 1].max() < 2.5
    planner.update_zones(Zones([one_way(0, 5, 0, 9, 2.5)]))
    assert planner.plan(*there).poses[:, 1].max() < 2.5
    assert planner.plan(*back).poses[:, 1].max() > 5.5
    planner.update_zones(Zones([one_way(0, 6, 0, 7, 8)]))
    with pytest.raises(NoPathError, match="wrong way"):
        planner.plan(*back)
