"""Compile or load the kernels before anybody waits for them, by using them on a tiny map."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from astar_planner.costmap.layers import Layers
from astar_planner.kernels.cache import cache_folder
from astar_planner.legs.shaped.smoothing import links_of_arc, poses_along, smoothed
from astar_planner.legs.world import World
from astar_planner.model.grid import GridMap
from astar_planner.model.zones import Zone, Zones
from astar_planner.planning.planner import Planner
from astar_planner.search.deadline import Deadline
from astar_planner.search.route_graph import RouteGraph
from astar_planner.settings import Settings

DISC = Settings(robot_radius=0.4, start_tolerance=1)
SHAPED = replace(DISC, footprint="[[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]", footprint_padding=0.1)
BESIDE_THE_WALL, BEYOND_IT = (3.7, 0.5, 3.0), (7.5, 0.5, 0.0)
# It ends when its input closes, so it never outlives the process that started it.
HELPER = """
import gc, os, sys, threading
sys.path = {path!r}
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
gc.disable()
from astar_planner.planning.warm_up import warm_up_beside_a_pose_search
warm_up_beside_a_pose_search()
"""


def warm_up(settings: Settings | None = None, with_lanes: bool = False) -> None:
    """Every kernel that plans, updates and tables can need under these settings."""
    settings = settings or Settings()
    warm_up_replans(settings, with_lanes)
    planner = warm_up_plans()
    planner.prepare()  # an escape from a keepout zone floods too


def warm_up_replans(settings: Settings, with_lanes: bool) -> None:
    """Those that a robot may have to wait for when its way is blocked."""
    planner = warm_up_plans(settings, with_lanes)
    planner.update_obstacles([(0.5, 4.5)])
    path = planner.plan(BESIDE_THE_WALL, BEYOND_IT)
    for value in (2, 0):
        planner.update_map(GridMap(np.full(planner.grid.shape, value), 1.0))
        planner.plan(BESIDE_THE_WALL, BEYOND_IT, previous=path)
    planner.search((0, 0), (8, 8), observer=lambda _: None)  # estimates, as a route's bound does


def warm_up_plans(settings: Settings = DISC, with_lanes: bool = False) -> Planner:
    """Only those of a plan on a map that never changes."""
    if not settings.is_shaped:
        return _plan_round_a_wall(DISC, with_lanes)
    with _help_on_another_core():
        planner = _plan_round_a_wall(SHAPED, with_lanes)
        planner.regions()  # floods over headings, as a long search does
    _plan_round_a_wall(DISC, with_lanes)  # a round car is checked as a disc, and any shape uses one
    return planner


def warm_up_beside_a_pose_search() -> None:
    """That kernel takes about as long to compile as all of these, which are needed after it."""
    search = World(Layers(GridMap(np.zeros((9, 9), np.int8), 1.0), SHAPED)).pose_search
    straight = links_of_arc((2.5, 4.5, 0.0), 4.0, 0.0)
    poses_along(search.checker, smoothed(search, straight, Deadline()))
    warm_up(with_lanes=True)


def _plan_round_a_wall(settings: Settings, with_lanes: bool) -> Planner:
    occupancy = np.zeros((9, 9), np.int8)
    occupancy[:6, 4] = 100
    zones = Zones([Zone((np.array([(0, 0), (1, 0), (0, 1)]),), cost=1)])
    planner = Planner(GridMap(occupancy, 1.0), settings, keepout=GridMap([[1]], 1.0), zones=zones)
    for lanes in [None, _lane()] if with_lanes else [None]:
        planner.update_route_graph(lanes)
        planner.remaining_cost(planner.plan(BESIDE_THE_WALL, BEYOND_IT))
    return planner


@contextmanager
def _help_on_another_core() -> Iterator[None]:
    """On a first start. Numba compiles on one thread, so another process fills the cache."""
    if any(cache_folder().glob("poses.link_smoothing.*")):
        yield
        return
    command = sys.executable, "-c", HELPER.format(path=sys.path)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL):
        yield


def _lane() -> RouteGraph:
    return RouteGraph([(0, 1)], {0: (1.5, 7.5), 1: (7.5, 7.5)})


EVERYTHING: dict[str, Callable[[], object]] = {
    "shaped robots": partial(warm_up, SHAPED, with_lanes=True),  # first, as it uses two cores
    "round robots": warm_up_plans,
    "tables and updates": warm_up,
    "lanes": partial(warm_up, with_lanes=True),
    "routes": lambda: _lane().search(0, 1),
}
