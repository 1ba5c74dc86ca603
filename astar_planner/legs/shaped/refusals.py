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
from astar_planner.legs.barriers import widest_gap
from astar_planner.legs.endpoints import ANY_REGION, LINK_REACH, cells_near
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.model.arrays import GridPoints, GridPoses
from astar_planner.model.geometry import Point
from astar_planner.model.grid import Cell
from astar_planner.motion import motion_model
from astar_planner.search.poses.reach import LEAST_PLAY
from astar_planner.search.poses.search import WALLED_IN, Failure, Way
from astar_planner.search.poses.tree import Roots, poses_of

EFFORT = 1500  # expansions, for finding out whether reversing would help; more says so more often
NEARBY = 5.0  # robot sizes and turning radii; a robot that gets further had room to set out


def refusal(
    query: Query, starts: Roots, origin: Waypoint, target: Waypoint, failure: Failure
) -> PlanningError:
    if failure is Failure.NO_FIT:
        return _no_fit(query, target)
    with suppress(PlanningTimeoutError):
        if error := _cut_off(query, starts, target):
            return error
    world = query.world
    if failure is Failure.TOO_NARROW:
        words = f"every way is too narrow for {explanations.margin_name(world.settings)}"
        return NoPathError(words, world.grid.to_world(*target.point))

    search = world.pose_search
    is_at_target = failure in (Failure.GOAL_SHUT_IN, Failure.GOAL_WALLED_IN)
    is_walled_in = failure in WALLED_IN
    end, other_end = (target, origin) if is_at_target else (origin, target)
    tree = search.trees[is_at_target]
    if is_walled_in:
        places = _flooded_way(query, tree.roots, end, other_end)
        nearby = search.model.size
    else:
        nodes = tree.nodes[1:]
        places = poses_of(nodes[np.argsort(-nodes["h"])])[:, :2]
        turning_radius = world.settings.minimum_turning_radius / world.grid.resolution
        nearby = NEARBY * (search.model.size + turning_radius)
    if math.hypot(*np.ptp(places, axis=0)) <= nearby:
        place = world.grid.to_world(*end.point)
        cause = f"there is no room to turn at {explanations.describe(end.name, place)}"
    else:
        place = world.grid.to_world(*places[-1].tolist())
        where = explanations.coordinates_of(place)
        cause = f"every way is too tight for the body to turn through, as at {where}"
    if len(world.layers.marks):
        cause += ", with the obstacles that the scan saw"
    if len(world.wrong_ways):
        cause += ", within the one-way rules"
    if not is_walled_in:
        cause += _hint_to_reverse(query, starts, target)
    return NoPathError(cause, place)


def _flooded_way(query: Query, roots: GridPoses, end: Waypoint, other_end: Waypoint) -> GridPoints:
    """Of the disc's way from one end to the other, the points that the body can get to."""
    world = query.world
    reach = world.pose_search.reach
    here, there = _open_cell(query, end.point), _open_cell(query, other_end.point)
    if not (here and there):
        return np.array([end.point])
    way = world.search.shortest_path(here, there, query.deadline).cells
    is_reached = reach.image_of(reach.flood_from(roots, query.deadline))[tuple(way.T)] != 0
    return np.vstack([end.point, way[is_reached, ::-1] + 0.5])


def _open_cell(query: Query, point: Point) -> Cell | None:
    reach = LINK_REACH + query.goal_reach
    nearby = cells_near(query.world.costmap, point, reach, ANY_REGION, query.deadline)
    return next((cell for _, cell in nearby), None)


def _hint_to_reverse(query: Query, starts: Roots, target: Waypoint) -> str:
    world = query.world
    goals = pose_ends.exactly_at(world.pose_search, target.pose)
    if world.settings.allow_reversing or not len(goals.poses):
        return ""
    reversing = replace(world.settings, allow_reversing=True, reverse_penalty=1)
    rules = motion_model(reversing, world.grid.resolution).rules
    try:
        way = world.pose_search.connect(starts, goals, query.deadline, EFFORT, rules)
    except PlanningTimeoutError:
        return ""
    if isinstance(way, Way):
        return f": the {target.name} is reachable only with allow_reversing"
    return ": allow_reversing may help" if way is Failure.GAVE_UP else ""


def _no_fit(query: Query, target: Waypoint) -> GoalBlockedError:
    world = query.world
    if target.approach and len(pose_ends.exactly_at(world.pose_search, target.pose).poses):
        return explanations.no_approach(world, target)
    turned = pose_ends.exactly_at(world.pose_search, (*target.point, ANY_HEADING))
    if not len(turned.poses):
        return explanations.no_fit(query, target)
    place = world.grid.to_world(*target.point)
    where = explanations.describe(target.name, place)
    return GoalBlockedError(
        f"the body does not fit at this heading at {where}, nor within goal_tolerance "
        f"{query.goal_tolerance:g}: turn it, or leave its yaw out",
        place,
    )


def _cut_off(query: Query, starts: Roots, target: Waypoint) -> NoPathError | None:
    """The causes that would stop a disc within the body too."""
    world = query.world
    costmap = world.costmap
    start = _open_cell(query, tuple(starts.poses[0, :2]))
    goal = _open_cell(query, target.point)
    if not (start and goal):
        return None
    if costmap.region_at(start) != costmap.region_at(goal):
        return explanations.no_path(world, start, goal, query.deadline)
    radius = explanations.passing_radius(world.settings, costmap.resolution)
    radius += LEAST_PLAY
    gap = widest_gap(costmap, radius, (start, goal), query.deadline)
    if gap and gap.width < 2 * radius:
        return explanations.too_narrow(world, gap)
    if len(world.wrong_ways):
        try:
            world.search.shortest_path(start, goal, query.deadline)
        except NoPathError as error:
            return error
    return None
