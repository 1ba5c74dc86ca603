"""The swept polygon's distance from obstacles, against Shapely at many moments of each step."""

import numpy as np
import pytest

from astar_planner import Path, Planner, Settings
from support.bodies import least_distance, random_polygon, rectangle, walls
from support.worlds import room


def clearance(grid, settings, *poses):
    return Planner(grid, settings).clearance(Path(np.array(poses, float), 0.0))


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(60))
def test_clearance_is_the_least_over_the_whole_motion(seed):
    rng = np.random.default_rng(seed)
    specks = [(x, y, x + 0.1, y + 0.1) for x, y in rng.uniform(0, 4, (8, 2)).round(1)]
    origin = *rng.uniform(-9, 9, 2), rng.uniform(-3, 3)
    grid = room(*specks, size=(4, 4), resolution=0.1, origin=origin)
    settings = Settings(footprint=random_polygon(rng, 0.5), allow_unknown=bool(seed % 2))
    poses = rng.normal((*grid.to_world(20, 20), 0), (0.2, 0.2, 1.5), (3, 3))
    sampled = least_distance(walls(grid, settings), settings, poses, samples=1500)
    assert sampled - 1e-3 <= clearance(grid, settings, *poses) <= sampled + 1e-7


def test_a_speck_is_hit_by_the_interior_by_a_thin_fork_and_between_poses():
    grid = room((1, 1, 1.25, 1.25), size=(2.5, 2.5), resolution=0.25)
    box, fork = (Settings(footprint=rectangle(-0.6, 0.6, half)) for half in (0.4, 0.01))
    assert clearance(grid, box, (1.1, 1.1, 0.2)) == 0
    assert clearance(grid, fork, (1.1, 1.05, 0)) == 0
    assert clearance(grid, fork, (1.1, 0.7, 0.3)) > 0.1
    assert clearance(grid, fork, (1.1, 0.7, 0.3), (1.1, 0.7, 2.9)) == 0
    assert clearance(grid, fork, (1.1, 0.7, 0.3), (1.1, 0.7, -0.3)) > 0.1


def test_the_notch_of_a_concave_body_may_hold_an_obstacle():
    forks = [
        (-0.2, -0.5),
        (1, -0.5),
        (1, -0.3),
        (0, -0.3),
        (0, 0.3),
        (1, 0.3),
        (1, 0.5),
        (-0.2, 0.5),
    ]
    grid = room((1.4, 0.9, 1.6, 1.1), size=(3, 2), resolution=0.1)
    assert clearance(grid, Settings(footprint=forks), (0.8, 1, 0)) == pytest.approx(0.2)
