"""Why a shaped robot cannot make a trip, and which setting would help."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from astar_planner.errors import (
    GoalBlockedError,
    NoPathError,
    PlanningError,
    PlanningTimeoutError,
)
from astar_planner.legs import explanations
from astar_planner.legs.endpoints import ANY_REGION, LINK_REACH, cells_near
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.model.geometry import Pose
from astar_planner.motion import motion_model
from astar_planner.search.poses.search import Failure, Way
from astar_planner.search.poses.tree import Roots

EFFORT = 20_000  # expansions, for finding out whether reversing would help
NEARBY = 5.0  # robot sizes and turning radii


def refusal(
    query: Query, starts: Roots, origin: Waypoint, target: Waypoint, failure: Failure
) -> PlanningError:
    if failure is Failure.NO_FIT:
        return _no_fit(query, target)
    if failure is Failure.TOO_NARROW:
        return _too_narrow(query, starts, target.pose)
    world = query.world
    search = world.pose_search
    is_at_target = failure is Failure.GOAL_SHUT_IN
    nodes = search.trees[is_at_target].nodes[1:]
    end = target.name if is_at_target else origin.name
    nearby = NEARBY * (
        search.model.size + world.settings.minimum_turning_radius / world.grid.resolution
    )
    cause = f"there is no room to turn at the {end}"
    if math.hypot(np.ptp(nodes["x"]), np.ptp(nodes["y"])) > nearby:
        cause += ", or every way between is too tight for the body to turn through"
    if len(world.layers.marks):
        cause += ", with the obstacles that the scan saw"
    if len(world.wrong_ways):
        cause += ", within the one-way rules"
    goals = pose_ends.exactly_at(search, target.pose)
    if len(goals.poses) and not world.settings.allow_reversing:
        reversing = replace(world.settings, allow_reversing=True, reverse_penalty=1)
        rules = motion_model(reversing, world.grid.resolution).rules
        with suppress(PlanningTimeoutError):
            way = search.connect(starts, goals, query.deadline, EFFORT, rules)
            if isinstance(way, Way):
                return NoPathError(
                    f"{cause}: the {target.name} is reachable only with allow_reversing"
                )
    return NoPathError(cause)


def _no_fit(query: Query, target: Waypoint) -> GoalBlockedError:
    world = query.world
    if target.approach and len(pose_ends.exactly_at(world.pose_search, target.pose).poses):
        return explanations.no_approach(world, target)
    turned = pose_ends.exactly_at(world.pose_search, (*target.point, ANY_HEADING))
    if not len(turned.poses):
        return explanations.no_fit(query, target)
    where = explanations.describe(target.name, world.grid.to_world(*target.point))
    return GoalBlockedError(
        f"the body does not fit at this heading at {where}, nor within goal_tolerance "
        f"{query.goal_tolerance:g}: turn it, or leave its yaw out"
    )


def _too_narrow(query: Query, starts: Roots, stop: Pose) -> NoPathError:
    """The disc about the base knows more causes, if it is cut off too."""
    world = query.world
    reach = LINK_REACH + query.goal_reach
    start, goal = (
        next(cells_near(world.costmap, (x, y), reach, ANY_REGION, query.deadline), (0, None))[1]
        for x, y in (starts.poses[0, :2], stop[:2])
    )
    if start and goal and world.costmap.region_at(start) != world.costmap.region_at(goal):
        return explanations.no_path(world, start, goal, query.deadline)
    if start and goal and len(world.wrong_ways):
        try:
            world.search.shortest_path(start, goal, query.deadline)
        except NoPathError as error:
            return error
    return NoPathError(f"every way is too narrow for {explanations.margin_name(world.settings)}")
