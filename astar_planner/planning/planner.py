"""The library's front door."""

import math
import operator
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    MapError,
    PlanningCancelledError,
    PlanningError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.limits import MAX_VIA_POINTS
from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.geometry import Point, coordinates
from astar_planner.model.grid import Cell, GridMap
from astar_planner.model.path import Path
from astar_planner.model.window import Window
from astar_planner.planning import explanations, validity
from astar_planner.planning.lanes import Lanes
from astar_planner.planning.overview import costmap_values, reachable_cells
from astar_planner.planning.pipeline import Trip
from astar_planner.planning.rejoining import rejoined
from astar_planner.planning.world import World
from astar_planner.search.deadline import Cancelled, Deadline
from astar_planner.search.grid import Found, Observer
from astar_planner.search.landmarks import Landmarks, build_table, landmark_count
from astar_planner.search.route_graph import RouteGraph
from astar_planner.settings import Settings

FARTHEST_CLEARANCE = 200  # cells


class Planner:
    """Plans on one map at a time. Threads may share it; their calls take turns.

    `revision` counts the changes that could alter a plan, and `static_revision` those of them
    that are not live obstacles.
    """

    def __init__(
        self,
        grid: GridMap,
        settings: Settings | None = None,
        *,
        keepout: GridMap | None = None,
        route_graph: RouteGraph | None = None,
    ) -> None:
        self._lock, self._preparing = threading.RLock(), threading.Lock()
        self._world = World(_checked(grid), settings or Settings(), keepout, NO_POINTS)
        self._lanes = Lanes(route_graph) if route_graph else None
        self.static_revision = self._obstacle_revision = 0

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
            world = self._world
            deadline = Deadline(world.settings.max_planning_time, cancelled)
            start, here = self._locate("start", start, StartOutsideMapError, StartBlockedError)
            goal, there = self._locate("goal", goal, GoalOutsideMapError, GoalBlockedError)
            if here != there:
                raise explanations.no_path(world, start, goal, deadline)
            return world.search.shortest_path(start, goal, deadline, observer)

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        via: Iterable[Sequence[float]] | None = None,
        *,
        goal_tolerance: float | None = None,
        cancelled: Cancelled | None = None,
        observer: Observer | None = None,
    ) -> Path:
        """A drivable path between two poses, (x, y) or (x, y, yaw), through any `via` points."""
        origin = coordinates("the start", start)
        stops = [] if via is None else list(islice(via, MAX_VIA_POINTS + 1))
        if len(stops) > MAX_VIA_POINTS:
            raise ValueError(f"via is past the limit of {MAX_VIA_POINTS:,} points")
        targets = [coordinates(f"via point {n}", stop) for n, stop in enumerate(stops, 1)]
        targets.append(coordinates("the goal", goal))
        with self._lock:
            settings = self._world.settings
            if goal_tolerance is not None:
                settings = replace(settings, goal_tolerance=goal_tolerance)
            deadline = Deadline(settings.max_planning_time, cancelled)
            trip = Trip(self._world, self._lanes, settings.goal_tolerance, deadline, observer)
            return trip.plan(origin, targets)

    # Speed-up tables

    @property
    def is_prepared(self) -> bool:
        """Whether the tables are in use, or the settings allow none."""
        world = self._world
        landmarks = world.landmarks
        has_table = landmarks is not None and landmarks.table is not None
        return has_table or not landmark_count(world.costmap, world.settings)

    def prepare(self, cancelled: Cancelled | None = None) -> None:
        """Build the speed-up tables. Other threads can plan and update the map meanwhile.

        Gives up, leaving `is_prepared` false, if cancelled or if an update outdates the tables.
        """
        with self._preparing:
            with self._lock:
                if self.is_prepared:
                    return
                world, settings, static = self._world, self.settings, self._world.layers.static
            # Built without live obstacles, so that those may come and go.
            costmap = Costmap(static.copy(), world.grid.resolution, settings)
            landmarks = Landmarks(costmap)
            with self._lock:
                if not landmarks.hold_for(world.costmap, Window.whole(costmap.shape)):
                    return
                world.use_landmarks(landmarks)

            def unwanted() -> bool:
                outdated = self._world.landmarks is not landmarks
                return outdated or (cancelled is not None and cancelled())

            try:
                table = build_table(costmap, settings, Deadline(cancelled=unwanted))
            except PlanningCancelledError:
                return
            with self._lock:
                if not unwanted():
                    world.finish_preparing(landmarks, table)

    # Changes. One that raises leaves the planner as it was.

    def update_map(self, grid: GridMap) -> None:
        """Any size, origin or content. With the same geometry, only what changed is redone."""
        with self._lock:
            world = self._world
            if _checked(grid).same_geometry(world.grid):
                self.static_revision += world.absorb(world.layers.set_map(grid))
            else:
                self._replace(World(grid, world.settings, self.keepout, world.layers.obstacles))

    def update_obstacles(self, points: ArrayLike) -> None:
        """Replace the live obstacles: world points, N x 2, whose cells count as occupied."""
        obstacles = np.array(points, float).reshape(-1, 2)
        with self._lock:
            world = self._world
            self._obstacle_revision += world.absorb(world.layers.set_obstacles(obstacles))

    def update_keepout(self, mask: GridMap | None) -> None:
        """Replace the keepout zones: the mask's cells from `occupied_threshold` up."""
        with self._lock:
            world = self._world
            if not (mask.same_as(self.keepout) if mask else self.keepout is None):
                self._replace(World(world.grid, world.settings, mask, world.layers.obstacles))

    def update_settings(self, settings: Settings) -> None:
        with self._lock:
            if settings != self.settings:
                self._replace(self._world.with_settings(settings))

    def update_route_graph(self, graph: RouteGraph | None) -> None:
        with self._lock:
            if graph is not self.route_graph:
                self._lanes = Lanes(graph) if graph else None
                self.static_revision += 1

    # The present state

    @property
    def revision(self) -> int:
        return self.static_revision + self._obstacle_revision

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
        return self._lanes.graph if self._lanes else None

    @property
    def cell_costs(self) -> Array:
        """[row, col]: 1 in open space, more near obstacles, inf where blocked. Read-only."""
        with self._lock:
            return self._world.costmap.cell_costs

    def costmap(self) -> GridMap:
        """The inflated map in Nav2's scale: 100 obstacle, 99 margin, 1 to 98 closeness."""
        with self._lock:
            return GridMap(costmap_values(self._world), self.grid.resolution, self.grid.origin)

    def regions(self) -> Array:
        """[row, col]: 0 where blocked, else a number that cells share if they are connected."""
        with self._lock:
            return self._world.costmap.regions.image()

    def reachable_from(self, start: Sequence[float]) -> Array:
        """[row, col]: whether a robot that starts there can get to the cell."""
        x, y, *_ = coordinates("the start", start)
        with self._lock:
            return reachable_cells(self._world, (x, y))

    # Checking a path

    def clearance(self, path: Path) -> float:
        """The least distance from the path to a wall or live obstacle; inf past 200 cells."""
        with self._lock:
            limit = FARTHEST_CLEARANCE * self.grid.resolution
            points = validity.grid_points(self.grid, path.poses)
            room = validity.wall_clearance(self._world, points, limit)
        return room if room < limit * (1 - 1e-9) else math.inf

    def remaining_cost(self, path: Path, first: int = 0) -> float:
        """The cost of a path from pose `first` on, as things stand; inf if it is not clear."""
        with self._lock:
            return validity.remaining_cost(self._world, path, first)

    def can_get_back(self, path: Path, robot: Point, nearest: int) -> bool:
        """Whether a robot beside pose `nearest` can steer back onto the path and stay clear."""
        with self._lock:
            return validity.can_get_back(self._world, path, robot, nearest)

    def off_lane_factor(self, path: Path, first: int = 0) -> float:
        """About what `off_lane_weight` multiplies the `remaining_cost` by. 1 without lanes."""
        with self._lock:
            share = self._lanes.off_lane_share(path.poses[first:]) if self._lanes else 0.0
            return 1 + share * (self.settings.off_lane_weight - 1)

    def rejoin(self, path: Path, start: Point, nearest: int, via_left: int) -> Path | None:
        """The rest of a path for a robot near pose `nearest`, if it can get back onto it."""
        with self._lock:
            return rejoined(self._world, path, start, nearest, via_left)

    def _replace(self, world: World) -> None:
        self._world = world
        self.static_revision += 1

    def _locate(
        self, name: str, given: Any, outside: type[PlanningError], blocked: type[PlanningError]
    ) -> tuple[Cell, int]:
        """A caller's cell as Python integers, and its region."""
        try:
            row, col = given
            cell = operator.index(row), operator.index(col)
        except (TypeError, ValueError):
            raise ValueError(
                f"the {name} must be a (row, col) of integers, not {given!r}"
            ) from None
        world = self._world
        if not world.grid.contains(cell):
            rows, cols = world.grid.shape
            raise outside(f"the {name} {cell} is outside the map's {rows} rows and {cols} columns")
        if not (region := world.costmap.region_at(cell)):
            raise blocked(f"the {name} cell {cell} is {explanations.why_blocked(world, cell)}")
        return cell, region


def _checked(grid: Any) -> GridMap:
    if not isinstance(grid, GridMap):
        raise MapError(f"the map must be a GridMap, not {type(grid).__name__}: see load_map")
    return grid
