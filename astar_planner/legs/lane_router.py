"""The cheapest trip that may use the lanes of a route graph, joining and leaving them at will."""

from itertools import pairwise
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from astar_planner.errors import NoPathError
from astar_planner.kernels.grid.flood import FloodSpace
from astar_planner.legs.endpoints import Endpoint, cell_of, is_clear
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, Costs, GridPoints, Nodes
from astar_planner.search.bypasses import LONGEST_BYPASS
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import UNITS_PER_CELL, Flood, node_count
from astar_planner.search.lane_network import LaneNetwork, cut_up
from astar_planner.search.route_graph import RouteGraph

FEWEST_STATIONS = 3  # beside a bypass; for fewer, rejoining the lane is only a wiggle


class Run(NamedTuple):
    """An unbroken stretch of lanes."""

    join: Endpoint
    stations: GridPoints
    costs: Costs  # of the trip up to each station
    leave: Endpoint
    is_rejoined: bool = False  # after a bypass, from the run before


class LaneRoute(NamedTuple):
    runs: list[Run]

    def costs_along(self, points: GridPoints) -> Costs:
        """For each step of a line that follows this route: its share of the lanes' cost, or NaN."""
        costs = np.full(len(points) - 1, np.nan)
        left_at = 0
        cost_then = 0.0
        for run in (run for run in self.runs if len(run.stations)):
            first, last = (
                int(np.hypot(*(points - end).T).argmin()) for end in run.stations[[0, -1]]
            )
            along = np.append(0, np.hypot(*np.diff(run.stations, axis=0).T).cumsum())
            places = np.linspace(0, along[-1], max(last - first, 0) + 1)
            costs[first:last] = np.diff(np.interp(places, along, run.costs))
            if run.is_rejoined and first > left_at:
                costs[left_at:first] = (run.costs[0] - cost_then) / (first - left_at)
            left_at = last
            cost_then = run.costs[-1]
        return costs


class Lanes:
    """What routing keeps between plans. The graph itself belongs to the world's `Layers`."""

    def __init__(self, graph: RouteGraph) -> None:
        self.id = uuid4()  # by which a path names the lanes that it was priced on
        self._pieces = cut_up(graph)
        self._laid_on: object = None
        self._flood: Flood | None = None

    def flood_space(self, world: World) -> FloodSpace:
        """The floor and the open lanes. Costs come out divided by `off_lane_weight`."""
        weight = world.settings.off_lane_weight
        if self._laid_on != (world.costmap, weight):
            self._network = LaneNetwork(self._pieces, world.grid, world.costmap, weight)
            self._laid_on = (world.costmap, weight)
            self._flood = None
        return self._network.over(world.search.flood_space, world.wrong_ways)

    def route(
        self, world: World, start: Endpoint, goal: Endpoint, deadline: Deadline
    ) -> LaneRoute | None:
        """None if no lane pays."""
        source, target = (world.costmap.node(*end.cell) for end in (start, goal))
        found, units = self._cheapest(world, source, target, deadline)
        network = self._network
        per_unit = world.settings.off_lane_weight * world.grid.resolution / UNITS_PER_CELL
        runs = []
        for whole in found:
            for index, stations in enumerate(_between_bypasses(network, whole)):
                way = network.points[stations]
                costs = units[network.first_station + stations] * per_unit
                join, leave = (
                    Endpoint((x, y), cell_of((x, y)), start.region)
                    for x, y in way[[0, -1]].tolist()
                )
                runs.append(Run(join, way, costs, leave, is_rejoined=index > 0))
        if not runs:
            return None
        if _is_past_first_station(world, start, (run := runs[0]).stations):
            runs[0] = run._replace(join=start, stations=run.stations[1:], costs=run.costs[1:])
        if _is_past_first_station(world, goal, (run := runs[-1]).stations[::-1], sense=-1):
            runs[-1] = run._replace(stations=run.stations[:-1], costs=run.costs[:-1], leave=goal)
        return LaneRoute(runs)

    def _cheapest(
        self, world: World, source: int, target: int, deadline: Deadline
    ) -> tuple[list[Nodes], Array]:
        """The stations of each run, and the flood's costs."""
        while True:
            space = self.flood_space(world)
            network = self._network
            flood = self._flood = self._flood or Flood(node_count(space))
            units = flood.run(space, np.array([source]), deadline, np.array([target]))
            runs = network.runs_to(space, units, target) if units[target] < flood.unreached else []
            bypasses = [run[at - 1 : at + 1] for run in runs for at in network.bypasses_on(run)]
            failed = [ends for ends in bypasses if not _can_pass(world, network, ends, deadline)]
            if not failed:
                return runs, units
            for ends in failed:
                network.close_bypass(*ends)


def _can_pass(world: World, network: LaneNetwork, stations: Nodes, deadline: Deadline) -> bool:
    """Lines found the bypass, but the grid search lays it, and has to obey one-way rules."""
    here, there = map(cell_of, network.points[stations])
    if world.costmap.region_at(here) != world.costmap.region_at(there):
        return False
    try:
        way = world.search.shortest_path(here, there, deadline).cells
    except NoPathError:
        return False
    return len(way) * world.grid.resolution <= 2 * LONGEST_BYPASS


def _between_bypasses(network: LaneNetwork, run: Nodes) -> list[Nodes]:
    """Each part gives up the station next to a bypass, which leaves room to swerve.

    A short part goes altogether: a robot that is already passing would turn back for it.
    """
    if not (cuts := network.bypasses_on(run)):
        return [run]
    parts = []
    for first, end in pairwise([0, *cuts, len(run)]):
        clear = np.flatnonzero(network.is_clear[run[first:end]]) + first
        clear = clear[int(first > 0) : len(clear) - (end < len(run))]
        if len(clear) >= FEWEST_STATIONS:
            parts.append(run[clear[0] : clear[-1] + 1])
    return parts


def _is_past_first_station(world: World, end: Endpoint, way: Array, sense: int = 1) -> bool:
    """Whether a visit to that station would be a step back for an end that is beside the lane."""
    if len(way) < 2:
        return False
    along = way[1] - way[0]
    offset = end.point - way[0]
    is_beside = along @ offset > 0 and offset @ offset < along @ along
    checker = world.costmap.lenient_checker._replace(wrong_ways=world.wrong_ways, sense=sense)
    return is_beside and is_clear(checker, end.point, tuple(way[1]))
