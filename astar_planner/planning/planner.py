"""The library's front door."""

import logging
import math
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from numpy.typing import ArrayLike

from astar_planner.costmap.collision import body_of, clearance
from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.costmap.layers import Layers
from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    PlanningCancelledError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.kernels.cells import SOLID
from astar_planner.legs import explanations
from astar_planner.legs.lane_router import Lanes
from astar_planner.legs.query import Query
from astar_planner.legs.world import World
from astar_planner.limits import MAX_VIA_POINTS
from astar_planner.model.arrays import Array, Costs
from astar_planner.model.geometry import coordinates
from astar_planner.model.grid import Cell, GridMap
from astar_planner.model.path import Path
from astar_planner.model.zones import Zones
from astar_planner.planning import many_goals, route_keeping, validity
from astar_planner.planning.arguments import (
    checked_map,
    checked_stops,
    checked_zones,
    located,
    obstacle_points,
)
from astar_planner.planning.overview import costmap_values, reachable_cells, region_image
from astar_planner.planning.tables import Tables
from astar_planner.search.cost_table import Progress
from astar_planner.search.deadline import Cancelled, Deadline
from astar_planner.search.grid import Found, Observer
from astar_planner.search.route_graph import RouteGraph
from astar_planner.settings import Settings

FARTHEST_CLEARANCE = 200.0  # cells

logger = logging.getLogger(__name__)


class Planner:
    """Plans on one map at a time. Threads may share it; their calls take turns."""

    def __init__(
        self,
        grid: GridMap,
        settings: Settings | None = None,
        *,
        keepout: GridMap | None = None,
        route_graph: RouteGraph | None = None,
        zones: Zones | None = None,
    ) -> None:
        self._lock = threading.RLock()
        self._preparing = threading.Lock()
        self._lanes = Lanes(route_graph) if route_graph else None
        layers = Layers(checked_map(grid), settings or Settings(), keepout)
        self._world = World(replace(layers, zones=checked_zones(zones), route_graph=route_graph))
        self.tables = Tables(self._world)
        self._has_warned = False
        self._warn_of_zeros_and_ones()

    # Planning

    def search(
        self,
        start: Cell,
        goal: Cell,
        *,
        cancelled: Cancelled | None = None,
        observer: Observer | None = None,
    ) -> Found:
        """A* alone, between two unblocked cells.

        `cancelled` is asked every few milliseconds. `observer` is shown the open and closed sets.
        """
        with self._lock:
            world = self._caught_up()
            deadline = Deadline(world.settings.max_planning_time, cancelled)
            start, here = located(world, "start", start, StartOutsideMapError, StartBlockedError)
            goal, there = located(world, "goal", goal, GoalOutsideMapError, GoalBlockedError)
            if here != there:
                raise explanations.no_path(world, start, goal, deadline)
            return world.search.shortest_path(start, goal, deadline, observer)

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        via: Iterable[Sequence[float]] | None = None,
        *,
        previous: Path | None = None,
        goal_tolerance: float | None = None,
        cancelled: Cancelled | None = None,
        observer: Observer | None = None,
    ) -> Path:
        """A drivable path between two poses, (x, y) or (x, y, yaw), through any `via` points.

        `previous` is the path that the robot is following. While that is still good, the result is
        its rest, which begins at the robot's place on it.
        """
        if not (previous is None or isinstance(previous, Path)):
            raise ValueError(f"previous must be a Path or None, not {type(previous).__name__}")
        origin = coordinates("the start", start)
        stops = [] if via is None else list(islice(via, MAX_VIA_POINTS + 1))
        if len(stops) > MAX_VIA_POINTS:
            raise ValueError(f"via is past the limit of {MAX_VIA_POINTS:,} points")
        targets = [coordinates(f"via point {n}", stop) for n, stop in enumerate(stops, 1)]
        targets.append(coordinates("the goal", goal))
        with self._lock:
            query = self._query(cancelled, goal_tolerance, observer)
            return route_keeping.plan(query, origin, targets, previous)

    # Many goals

    def cost_field(self, start: Sequence[float], *, cancelled: Cancelled | None = None) -> Costs:
        """[row, col]: the cost from `start` to each cell, without lanes; inf if there is no way."""
        with self._lock:
            self._caught_up()
            return many_goals.cost_field(self._query(cancelled), coordinates("the start", start))

    def costs(
        self,
        starts: Iterable[Sequence[float]],
        goals: Iterable[Sequence[float]],
        *,
        cancelled: Cancelled | None = None,
        progress: Progress | None = None,
    ) -> Costs:
        """[start, goal]: the cost of each trip; inf where there is none.

        `progress` is told how many starts are finished. The deadline is for the whole table.
        """
        points = checked_stops("start", starts), checked_stops("goal", goals)
        with self._lock:
            self._caught_up()
            return many_goals.costs(self._query(cancelled), *points, progress or (lambda _: None))

    def plan_to_nearest(
        self,
        start: Sequence[float],
        goals: Iterable[Sequence[float]],
        *,
        goal_tolerance: float | None = None,
        cancelled: Cancelled | None = None,
    ) -> Path:
        """As `plan`, to the goal that costs least. The path's `goal_index` says which."""
        origin = coordinates("the start", start)
        targets = checked_stops("goal", goals)
        with self._lock:
            self._caught_up()
            query = self._query(cancelled, goal_tolerance)
            path = many_goals.plan_to_nearest(query, origin, targets)
            purpose = route_keeping.purpose_of(query, [targets[path.goal_index]])
            return replace(path, purpose=purpose)

    # Landmark tables

    @property
    def has_tables(self) -> bool:
        """Whether searches are using the tables."""
        with self._lock:
            self.tables.check()
            return self.tables.are_in_use

    @property
    def is_prepared(self) -> bool:
        """Whether the tables are in use, or the settings allow none."""
        return self.has_tables or not self.tables.are_wanted

    def prepare(self, cancelled: Cancelled | None = None) -> None:
        """Build the landmark tables. Other threads can plan and update the map meanwhile.

        Leaves `is_prepared` false if cancelled, or if an update outdates the tables.
        """
        with self._preparing, suppress(PlanningCancelledError):
            tables = self.tables

            def is_unwanted() -> bool:
                return (cancelled is not None and cancelled()) or self.tables is not tables

            tables.build(self._lock, Deadline(cancelled=is_unwanted))

    # Changes. One that raises leaves the planner as it was.

    def update_map(self, grid: GridMap) -> None:
        """Any size, origin or content. With the same geometry, changes are inflated on demand."""
        with self._lock:
            self._update(grid=checked_map(grid))
            self._warn_of_zeros_and_ones()

    def update_obstacles(self, points: ArrayLike) -> None:
        """Replace the live obstacles: world points, whose cells count as occupied.

        They are N x 2, or N x 3 with a third column, such as a height, that is ignored.
        """
        obstacles = obstacle_points(points)
        with self._lock:
            self._update(obstacles=obstacles)

    def update_keepout(self, mask: GridMap | None) -> None:
        """Replace the mask. It forbids from `keepout_threshold` up, and adds cost below that."""
        with self._lock:
            if not (mask and checked_map(mask).same_as(self.keepout)):
                self._update(keepout=mask)

    def update_settings(self, settings: Settings) -> None:
        with self._lock:
            self._update(settings=settings)

    def update_route_graph(self, graph: RouteGraph | None) -> None:
        with self._lock:
            if graph is not self.route_graph:
                lanes = Lanes(graph) if graph else None
                self._update(route_graph=graph)
                self._lanes = lanes

    def update_zones(self, zones: Zones | None) -> None:
        """Replace the one-way and costly areas."""
        with self._lock:
            if zones is not self.zones:
                self._update(zones=checked_zones(zones))

    # The present state

    @property
    def grid(self) -> GridMap:
        return self._world.grid

    @property
    def settings(self) -> Settings:
        return self._world.settings

    @property
    def keepout(self) -> GridMap | None:
        return self._world.layers.keepout

    @property
    def route_graph(self) -> RouteGraph | None:
        return cast(RouteGraph | None, self._world.layers.route_graph)

    @property
    def zones(self) -> Zones | None:
        return self._world.layers.zones

    @property
    def cell_costs(self) -> Array:
        """[row, col]: 1 in open space, more near obstacles, inf where blocked. Read-only."""
        with self._lock:
            return self._caught_up().costmap.cell_costs

    def costmap(self) -> GridMap:
        """The inflated map in Nav2's scale: 100 obstacle, 99 margin, 1 to 98 closeness."""
        with self._lock:
            return GridMap(
                costmap_values(self._caught_up()), self.grid.resolution, self.grid.origin
            )

    def regions(self) -> Array:
        """[row, col]: 0 where blocked, else a number that cells share if they are connected."""
        with self._lock:
            return region_image(self._caught_up())

    def reachable_from(self, start: Sequence[float]) -> Array:
        """[row, col]: whether a robot that starts there can get to the cell."""
        origin = coordinates("the start", start)
        with self._lock:
            return reachable_cells(self._caught_up(), origin)

    # Checking a path

    def clearance(self, path: Path) -> float:
        """The least distance from the path to anything that the robot could hit.

        That includes unknown cells and the map's edge, unless allowed. It is inf past 200 cells.
        """
        with self._lock:
            layers = self._world.layers
        resolution = layers.grid.resolution
        body = body_of(layers.settings, resolution)
        poses = layers.grid.grid_poses(path.poses)
        room = clearance(layers, body, SOLID, poses, FARTHEST_CLEARANCE)
        return room * resolution if room < FARTHEST_CLEARANCE else math.inf

    def remaining_cost(self, path: Path, first: int = 0) -> float:
        """The cost of a path from pose `first` on, as things stand; inf if it is not clear."""
        with self._lock:
            return validity.remaining_cost(self._world, path, first)

    def _caught_up(self) -> World:
        self._world.catch_up()
        return self._world

    def _query(
        self,
        cancelled: Cancelled | None,
        goal_tolerance: float | None = None,
        observer: Observer | None = None,
    ) -> Query:
        settings = self._world.settings
        if goal_tolerance is not None:
            settings = replace(settings, goal_tolerance=goal_tolerance)
        deadline = Deadline(settings.max_planning_time, cancelled)
        return Query(self._world, self._lanes, settings.goal_tolerance, deadline, observer)

    def _warn_of_zeros_and_ones(self) -> None:
        if not self._has_warned and self.grid.greatest == 1 < obstacle_threshold(self.settings):
            self._has_warned = True
            logger.warning(
                "The map has no value above 1, so it has no walls: occupancy runs from 0 to 100. "
                "If 1 means occupied, give GridMap(array == 1)"
            )

    def _update(self, **changes: Any) -> None:
        world = self._world
        old = world.layers
        layers = replace(old, **changes)
        if world.has_model_of(layers.settings) and layers.grid.same_geometry(world.grid):
            world.absorb(layers)
            self.tables.follow(old)
        else:
            self._world = World(layers)
            self.tables = Tables(self._world)
