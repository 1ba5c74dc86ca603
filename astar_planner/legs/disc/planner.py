"""The leg planner for a round robot that turns on the spot. In grid coordinates."""

import math

import numpy as np

from astar_planner.kernels.collision.line_of_sight import polyline_cost
from astar_planner.legs import endpoints, explanations
from astar_planner.legs.disc.escape import escape_from
from astar_planner.legs.disc.lines import Line, search_leg, smooth_leg, spaced
from astar_planner.legs.disc.via_points import flow_through, led_into
from astar_planner.legs.endpoints import ANY_REGION, Endpoint
from astar_planner.legs.leg import Leg, Waypoint
from astar_planner.legs.polylines import without_straight_points
from astar_planner.legs.query import Query
from astar_planner.model.arrays import GridPoints
from astar_planner.model.geometry import Point, compose


class DiscLegPlanner:
    def __init__(self, query: Query, start: Waypoint) -> None:
        self._query = query
        self._start = start
        self._escape = np.array([start.point])
        self._here = endpoints.in_own_cell(query.world.costmap, start.point)
        self._lines: list[Line] = []
        self._are_moved: list[bool] = []
        self._run_in: GridPoints | None = None

    def add_leg(self, target: Waypoint) -> int:
        query = self._query
        here = self._here or self._escape_towards(target)
        there = self._fit(here, target)
        sets_out = not self._lines and len(self._escape) == 1
        yaw = self._start.pose[2] if sets_out else math.nan
        if target.approach:
            line = self._to_run_in(here, there, target, yaw)
        else:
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
        if self._run_in is not None:
            legs[-1] = legs[-1].followed_by(self._run_in)
        return legs

    def _to_run_in(self, here: Endpoint, there: Endpoint, goal: Waypoint, yaw: float) -> Line:
        """The line to where the straight run-in begins, on the cheaper side if there are two."""
        query = self._query
        costmap = query.world.costmap
        checker = costmap.lenient_checker._replace(wrong_ways=query.world.wrong_ways)
        lines = []
        for _, _, heading in goal.poses:
            point = compose((*there.point, heading), (-goal.approach, 0, 0))[:2]
            if endpoints.is_clear(checker, point, there.point):
                entry = endpoints.attach(costmap, point, here.region, query.deadline)
                if entry:
                    lines.append(smooth_leg(query, search_leg(query, here, entry), yaw))
        if not lines:
            raise explanations.no_approach(query.world, goal)
        line = min(lines, key=lambda each: polyline_cost(each.checker, each.points))
        corners = np.array([line.points[-1], there.point])
        self._run_in = spaced(query, checker, corners, may_cut=False)
        return led_into(query, line, self._run_in)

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
