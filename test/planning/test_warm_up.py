"""Each check needs a process of its own, in which no kernel is loaded yet."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

from astar_planner import (
    GridMap,
    Planner,
    PlanningError,
    Settings,
    load_graph,
    load_map,
    load_zones,
)
from astar_planner.planning.warm_up import EVERYTHING, warm_up
from support.shared import ROOT

ROBOTS = {
    "disc": Settings(),
    "disc without tables": Settings(max_table_memory=0, allow_unknown=True),
    "amr": Settings(footprint="[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"),
    "round car": Settings(minimum_turning_radius=0.5, allow_reversing=True),
}


def loaded():
    """For each kernel: for how many signatures it is ready."""
    modules = [module for name, module in sys.modules.items() if "astar_planner.kernels" in name]
    kernels = (each for module in modules for each in vars(module).values())
    return {each.__name__: len(each.signatures) for each in kernels if isinstance(each, Dispatcher)}


def a_days_work(settings, with_lanes):
    grid, random = load_map(ROOT / "maps/office.yaml"), np.random.default_rng(0)
    graph = load_graph(ROOT / "maps/office_lanes.geojson") if with_lanes else None
    planner = Planner(grid, settings, route_graph=graph)
    changed = grid.occupancy.copy()
    changed[140:160, 100:130] = changed[90:100, 200:220] = 0
    for change in (
        planner.prepare,
        lambda: planner.update_obstacles(random.uniform((0, -7), (21, 7), (20, 2))),
        lambda: planner.update_keepout(GridMap([[100, 30]], 2.0, (-1, -1, 0.2))),
        lambda: planner.update_zones(load_zones(ROOT / "maps/office_zones.geojson")),
        lambda: planner.update_map(GridMap(changed, grid.resolution, grid.origin)),
        lambda: planner.update_map(GridMap(np.pad(changed, (0, 9)), grid.resolution, grid.origin)),
        planner.prepare,
    ):
        change()
        planner.costmap()
        for start, via, goal in random.uniform((0, -7, -3), (21, 7, 3), (12, 3, 3)):
            for stops in ((start, goal), ((0, 0, 0), goal[:2], [via[:2]])):
                with suppress(PlanningError):
                    path = planner.plan(*stops, observer=lambda _: None)
                    planner.remaining_cost(path), planner.clearance(path)


def in_a_new_process(*words):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, __file__, *words]
    return json.loads(subprocess.check_output(command, env=environment))


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("robot", "lanes"),
    [
        ("disc", ""),
        ("amr", "lanes"),
        pytest.param("disc", "lanes", marks=pytest.mark.slow),
        *(pytest.param(robot, "", marks=pytest.mark.slow) for robot in ROBOTS if robot != "disc"),
    ],
)
def test_nothing_is_compiled_after_it(robot, lanes):
    before, after = in_a_new_process(robot, lanes)
    assert after == before
    assert robot != "disc" or lanes or before["search"] == 1, "a disc waits for other searches"


@pytest.mark.compiled
def test_everything_leaves_no_kernel_out():
    assert [name for name, count in in_a_new_process().items() if not count] == []


if __name__ == "__main__":
    if sys.argv[1:]:
        arguments = ROBOTS[sys.argv[1]], bool(sys.argv[2])
        warm_up(*arguments)
        before = loaded()
        a_days_work(*arguments)
        print(json.dumps([before, loaded()]))
    else:
        for part in EVERYTHING.values():
            part()
        print(json.dumps(loaded()))
