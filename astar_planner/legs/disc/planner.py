"""The leg planner for a round robot that turns on the spot. In grid coordinates."""

import math

import numpy as np

from astar_planner.legs import endpoints, explanations
from astar_planner.legs.disc.escape import escape_from
from astar_planner.legs.disc.lines import Line, search_leg, smooth_leg, spaced
from astar_planner.legs.disc.via_points import flow_through
from astar_planner.legs.endpoints import ANY_REGION, Endpoint
from astar_planner.legs.leg import Leg, Waypoint
from astar_planner.legs.polylines import without_straight_points
from astar_planner.legs.query import Query
from astar_planner.model.geometry import Point


class DiscLegPlanner:
    def __init__(self, query: Query, start: Waypoint) -> None:
        self._query = query
        self._start = start
        self._escape = np.array([start.point])
        self._here = endpoints.in_own_cell(query.world.costmap, start.point)
        self._lines: list[Line] = []
        self._are_moved: list[bool] = []

    def add_leg(self, target: Waypoint, onward: Waypoint | None) -> int:
        query = self._query
        here = self._here or self._escape_towards(target)
        there = self._fit(here, target)
        sets_out = not self._lines and len(self._escape) == 1
        yaw = self._start.pose[2] if sets_out else math.nan
        line = smooth_leg(query, search_leg(query, here, there), yaw)
        self._lines.append(line)
        self._are_moved.append(there.point != target.point)
        self._here = there
        return len(line.points) - 1

    def finish(self) -> list[Leg]:
        legs = [Leg(self._escape)]
        lines = flow_through(self._query, self._lines)
        for line, is_moved in zip(lines, self._are_moved, strict=True):
            lane_costs = line.on_lanes.costs_along(line.points) if line.on_lanes else None
            legs.append(Leg(line.points, is_moved, lane_costs))
        return legs

    def _escape_towards(self, target: Waypoint) -> Endpoint:
        query = self._query
        there = fit_near(query, target.point, ANY_REGION)
        region = there.region if there else ANY_REGION
        escape = escape_from(query.world, self._start.point, region, query.deadline)
        if escape is None:
            raise explanations.stuck(query.world, self._start)
        corners = without_straight_points(escape.corners)
        self._escape = spaced(query, query.world.costmap.checker, corners, may_cut=False)
        return escape.end

    def _fit(self, here: Endpoint, target: Waypoint) -> Endpoint:
        query = self._query
        if there := fit_near(query, target.point, here.region):
            return there
        if elsewhere := fit_near(query, target.point, ANY_REGION):
            raise explanations.no_path(query.world, here.cell, elsewhere.cell, query.deadline)
        raise explanations.no_fit(query, target)


def fit_near(query: Query, point: Point, region: int) -> Endpoint | None:
    """The point itself, or else the nearest within `goal_tolerance` where the disc fits."""
    costmap = query.world.costmap
    exact = endpoints.attach(costmap, point, region, query.deadline)
    if exact or not query.goal_tolerance:
        return exact
    return endpoints.nearest_fit(costmap, point, query.goal_reach, region, query.deadline)
