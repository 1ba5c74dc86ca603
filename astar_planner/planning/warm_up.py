"""Compile or load the kernels before anybody waits for them."""

import numpy as np

from astar_planner.model.grid import GridMap
from astar_planner.planning.planner import Planner
from astar_planner.search.route_graph import RouteGraph
from astar_planner.settings import Settings


def warm_up(settings: Settings | None = None, with_lanes: bool = False) -> None:
    """Calls, on a tiny map, every kernel that a planner with these settings can need."""
    occupancy = np.zeros((9, 9), np.int8)
    occupancy[:6, 4] = 100
    lanes = RouteGraph([(0, 1)], {0: (1.5, 7.5), 1: (7.5, 7.5)}) if with_lanes else None
    tables = (settings or Settings()).max_table_memory
    small = Settings(robot_radius=0.4, start_tolerance=1, max_table_memory=tables)
    mask = GridMap([[1]], 1.0)
    planner = Planner(GridMap(occupancy, 1.0), small, keepout=mask, route_graph=lanes)
    planner.remaining_cost(planner.plan((3.8, 0.5), (7.5, 0.5)))
    planner.prepare()
