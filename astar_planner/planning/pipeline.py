"""One plan from beginning to end: leave the start, search each leg, shape it, make poses."""

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    PlanningError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.kernels.spacing import to_poses
from astar_planner.model.arrays import (
    Array,
    Poses,
)
from astar_planner.model.geometry import Point
from astar_planner.model.path import Path
from astar_planner.planning import endpoints, explanations, smoothing
from astar_planner.planning.endpoints import ANY_REGION, Endpoint, cell_of
from astar_planner.planning.lanes import Lanes
from astar_planner.planning.leg import LegMaker
from astar_planner.planning.start_escape import depart
from astar_planner.planning.validity import step_clearances
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import Observer


class Trip:
    def __init__(
        self,
        world: World,
        lanes: Lanes | None,
        goal_tolerance: float,
        deadline: Deadline,
        observer: Observer | None,
    ) -> None:
        self._world, self._goal_tolerance, self._deadline = world, goal_tolerance, deadline
        self._grid, self._costmap, self._settings = world.grid, world.costmap, world.settings
        self._legs = LegMaker(world, lanes, deadline, observer)

    def plan(self, start: tuple[float, ...], stops: Sequence[tuple[float, ...]]) -> Path:
        """The last of the `stops` is the goal."""
        pieces: list[Array] = []
        ends, offsets = [0], []
        try:
            origin = self._on_map("start", start, StartOutsideMapError)
            way_out, here = self._depart(origin, stops[0], _stop_name(1, len(stops)))
            pieces.append(way_out)
            ends[0] = len(way_out) - 1
            for number, stop in enumerate(stops, 1):
                name = _stop_name(number, len(stops))
                target = self._on_map(name, stop, GoalOutsideMapError)
                there = self._arrive(here, target, name)
                pieces.append(self._legs.between(here, there)[1:])
                ends.append(ends[-1] + len(pieces[-1]))
                smoothing.check_pose_count(ends[-1])
                offsets.append(math.dist(there.point, target) * self._grid.resolution)
                here = there
        except PlanningError as error:
            if len(stops) == 1:
                raise
            raise type(error)(f"{_leg_name(len(ends), len(stops))}: {error}") from None

        points = np.concatenate(pieces)
        poses = np.empty((len(points), 3))
        length = to_poses(points, self._grid.origin, self._grid.resolution, poses)
        self._set_exact_ends(poses, start, stops[-1], offsets[-1])
        room = step_clearances(self._world, way_out) if ends[0] else ()
        return Path(
            poses, length, offsets[-1], tuple(ends[1:-1]), tuple(offsets[:-1]), ends[0], room
        )

    def _on_map(self, name: str, pose: tuple[float, ...], error: type[PlanningError]) -> Point:
        point = self._grid.to_grid(pose[0], pose[1])
        if not self._grid.contains(cell_of(point)):
            raise error(explanations.outside_map(name, (pose[0], pose[1]), self._grid))
        return point

    def _depart(self, point: Point, stop: tuple[float, ...], name: str) -> tuple[Array, Endpoint]:
        """The points of the way out, only the start if it is clear, and where that ends."""
        if end := endpoints.in_own_cell(self._costmap, point):
            return np.array([point]), end
        goal = self._fit(self._on_map(name, stop, GoalOutsideMapError), ANY_REGION)
        departure = depart(self._world, point, goal.region if goal else ANY_REGION, self._deadline)
        if departure is None:
            advice = explanations.why_stuck(self._world, cell_of(point))
            raise StartBlockedError(f"{self._blocked('start', point)}: {advice}")
        corners = smoothing.without_straight_points(departure.corners)
        return self._legs.spaced(self._costmap.checker, corners, may_cut=False), departure.end

    def _arrive(self, start: Endpoint, point: Point, name: str) -> Endpoint:
        if goal := self._fit(point, start.region):
            return goal
        if elsewhere := self._fit(point, ANY_REGION):
            raise explanations.no_path(self._world, start.cell, elsewhere.cell, self._deadline)
        raise GoalBlockedError(
            f"{self._blocked(name, point)}, with no clear point within goal_tolerance "
            f"{self._goal_tolerance:g}: move it or raise that"
        )

    def _fit(self, point: Point, region: int) -> Endpoint | None:
        exact = endpoints.attach(self._costmap, point, region, self._deadline)
        if exact or not self._goal_tolerance:
            return exact
        reach = self._goal_tolerance / self._grid.resolution * (1 - 1e-9)
        return endpoints.nearest_fit(self._costmap, point, reach, region, self._deadline)

    def _set_exact_ends(
        self, poses: Poses, start: tuple[float, ...], goal: tuple[float, ...], offset: float
    ) -> None:
        poses[0, 0], poses[0, 1] = start[:2]
        if not offset:
            poses[-1, 0], poses[-1, 1] = goal[:2]
        if len(goal) == 3 and not self._settings.use_final_approach_orientation:
            poses[-1, 2] = goal[2]
        elif len(poses) == 1 and len(start) == 3:
            poses[-1, 2] = start[2]

    def _blocked(self, name: str, point: Point) -> str:
        where = explanations.describe(name, self._grid.to_world(*point))
        return f"{where} is {explanations.why_blocked(self._world, cell_of(point))}"


def _stop_name(number: int, stops: int) -> str:
    return "goal" if number == stops else "via point"


def _leg_name(leg: int, legs: int) -> str:
    names = ["the start", *(f"via point {number}" for number in range(1, legs)), "the goal"]
    return f"leg {leg} of {legs}, from {names[leg - 1]} to {names[leg]}"
