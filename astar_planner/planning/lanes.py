"""The cheapest trip that may use the lanes of a route graph, joining and leaving them at will."""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.grid.flood import FloodSpace
from astar_planner.model.arrays import Array, Costs, GridPoints
from astar_planner.planning.ends.endpoints import Endpoint, cell_of, is_clear
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import UNITS_PER_CELL, Flood, node_count
from astar_planner.search.lane_network import LaneNetwork, cut_up
from astar_planner.search.route_graph import RouteGraph


class Run(NamedTuple):
    """An unbroken stretch of lanes."""

    join: Endpoint
    stations: GridPoints
    costs: Costs  # of the trip up to each station
    leave: Endpoint


class LaneRoute(NamedTuple):
    runs: list[Run]

    def costs_along(self, points: GridPoints) -> Costs:
        """For each step of a line that follows this route: its share of the lanes' cost, or NaN."""
        costs = np.full(len(points) - 1, np.nan)
        for run in (run for run in self.runs if len(run.stations)):
            first, last = (
                int(np.hypot(*(points - end).T).argmin()) for end in run.stations[[0, -1]]
            )
            along = np.append(0, np.hypot(*np.diff(run.stations, axis=0).T).cumsum())
            places = np.linspace(0, along[-1], max(last - first, 0) + 1)
            costs[first:last] = np.diff(np.interp(places, along, run.costs))
        return costs


class Lanes:
    def __init__(self, graph: RouteGraph) -> None:
        self.graph, self._pieces = graph, cut_up(graph)
        self._laid_on: object = None
        self._flood: Flood | None = None

    def flood_space(self, world: World) -> FloodSpace:
        """The floor and the open lanes. Costs come out divided by `off_lane_weight`."""
        weight = world.settings.off_lane_weight
        if self._laid_on != (world.costmap, weight):
            self._network = LaneNetwork(self._pieces, world.grid, world.costmap, weight)
            self._laid_on, self._flood = (world.costmap, weight), None
        return self._network.over(world.search.flood_space, world.wrong_ways)

    def route(
        self, world: World, start: Endpoint, goal: Endpoint, deadline: Deadline
    ) -> LaneRoute | None:
        """None if no lane pays."""
        space, network = self.flood_space(world), self._network
        flood = self._flood = self._flood or Flood(node_count(space))
        source, target = (world.costmap.node(*end.cell) for end in (start, goal))
        units = flood.run(space, np.array([source]), deadline, np.array([target]))
        if units[target] == flood.unreached:
            return None
        per_unit, runs = world.settings.off_lane_weight * world.grid.resolution / UNITS_PER_CELL, []
        for stations in network.runs_to(space, units, target):
            way, costs = (
                network.points[stations],
                units[network.first_station + stations] * per_unit,
            )
            join, leave = (
                Endpoint((x, y), cell_of((x, y)), start.region) for x, y in way[[0, -1]].tolist()
            )
            runs.append(Run(join, way, costs, leave))
        if not runs:
            return None
        if _is_past_first_station(world, start, (run := runs[0]).stations):
            runs[0] = Run(start, run.stations[1:], run.costs[1:], run.leave)
        if _is_past_first_station(world, goal, (run := runs[-1]).stations[::-1], sense=-1):
            runs[-1] = Run(run.join, run.stations[:-1], run.costs[:-1], goal)
        return LaneRoute(runs)


def _is_past_first_station(world: World, end: Endpoint, way: Array, sense: int = 1) -> bool:
    """Whether a visit to that station would be a step back for an end that is beside the lane."""
    if len(way) < 2:
        return False
    along, offset = way[1] - way[0], end.point - way[0]
    is_beside = along @ offset > 0 and offset @ offset < along @ along
    checker = world.costmap.lenient_checker._replace(wrong_ways=world.wrong_ways, sense=sense)
    return is_beside and is_clear(checker, end.point, tuple(way[1]))
