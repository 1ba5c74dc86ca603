"""Input past a limit is refused before anything is allocated; input below it works."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from astar_planner import GridMap, Planner, Settings, Zone, Zones
from astar_planner.limits import MAX_ZONE_CORNERS
from support.shared import ROOT

pytestmark = pytest.mark.compiled

UNDER_A_MEMORY_CAP = """
import itertools, resource
import numpy as np
from astar_planner import *
from astar_planner.planning.warm_up import warm_up
warm_up()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 150_000_000,) * 2)
vast, small = np.broadcast_to(np.int8(0), (10**6, 10**6)), GridMap(np.zeros((9, 999)), 1000)
for attempt in [
    lambda: GridMap(vast),
    lambda: GridMap(vast[:25_001, :10_000]),
    lambda: Planner(GridMap([[0]], 0.0001), Settings(inflation_radius=100)),
    lambda: Planner(small, Settings(path_spacing=0.001)).plan((1, 1), (998_000, 1)),
    lambda: Planner(small).plan((1, 1), (9, 9), via=itertools.repeat((5, 5))),
    lambda: RouteGraph(np.broadcast_to((0, 1, 1), (10**9, 3))),
    lambda: RouteGraph(itertools.repeat((0, 1, 1))),
]:
    try:
        attempt()
    except ValueError as error:
        print(error)
"""


def test_past_a_limit_nothing_is_allocated():
    command = [sys.executable, "-c", UNDER_A_MEMORY_CAP]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.count("past the limit") == 7, done.stdout + done.stderr


@pytest.mark.slow
def test_the_largest_map_works():
    occupancy = np.zeros((10_000, 25_000), np.int8)
    occupancy[9_500, 9_400:9_600] = 100
    planner = Planner(GridMap(occupancy), Settings(max_planning_time=120))
    assert 26 < planner.plan((475, 462), (475, 488)).length < 30


def test_the_largest_inflation_radius_works():
    occupancy = np.zeros((3, 1100), np.int8)
    occupancy[:, 0] = 100
    costs = Planner(
        GridMap(occupancy, 0.001), Settings(inflation_radius=1, allow_unknown=True)
    ).cell_costs[1]
    assert costs[1000] > costs[1001] == 1


def test_memory_stays_within_24_bytes_a_cell_and_tables_within_their_setting():
    occupancy = np.zeros((1000, 1000), np.int8)
    occupancy[500, 100:] = 100
    Planner(GridMap(occupancy[:9, :9])).prepare()
    Planner(GridMap(occupancy)).plan((45, 5), (45, 45))
    tracemalloc.start()
    planner = Planner(GridMap(occupancy), Settings(max_table_memory=20))
    planner.plan((45, 5), (45, 45))
    peak = tracemalloc.get_traced_memory()[1]
    planner.prepare()
    with_tables = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert peak <= 24 * occupancy.size
    assert 10e6 < with_tables - peak <= 20 * 2**20


def test_the_most_jagged_zone_takes_little_memory_and_a_worse_one_is_refused():
    def star(corners):
        angles = np.arange(corners) * 2 * np.pi / corners
        radii = np.resize([1, 24], corners)
        return Zone((25 + (radii * [np.cos(angles), np.sin(angles)]).T,), direction=0, cost=100)

    grid = GridMap(np.zeros((1000, 1000), np.int8))
    Planner(grid, zones=Zones([star(6)]))
    tracemalloc.start()
    planner = Planner(grid, zones=Zones([star(MAX_ZONE_CORNERS)]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert planner.cell_costs[500, 500] == np.inf
    assert peak < 50e6
    with pytest.raises(ValueError, match="past the limit of 10,000 corners"):
        star(MAX_ZONE_CORNERS + 2)
