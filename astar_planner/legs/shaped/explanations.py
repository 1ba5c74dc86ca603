"""Why a shaped robot cannot make a trip, and which setting would help."""

import math
from contextlib import suppress

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.errors import (
    GoalBlockedError,
    NoPathError,
    PlanningError,
    PlanningTimeoutError,
    StartBlockedError,
)
from astar_planner.kernels import cells
from astar_planner.legs import explanations
from astar_planner.legs.endpoints import ANY_REGION, cell_of, cells_near
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.legs.shaped.legs import pose_search
from astar_planner.legs.world import World
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.driver import size_of
from astar_planner.search.poses.search import Failure, Way
from astar_planner.search.poses.tree import Roots

EFFORT = 20_000  # expansions, for finding out whether reversing would help
NEARBY = 5.0  # robot sizes and turning radii


def stuck(world: World, start: Pose) -> StartBlockedError:
    body = body_of(world.settings, world.grid.resolution)
    advice = explanations.why_stuck(world, cell_of(start[:2]))
    if not body.clearance(world.costmap.codes, cells.WALL, np.array([start]), 1.0):
        advice = "check the robot's localisation"
    elif not world.settings.allow_reversing:
        advice += ", and the robot may not back out (allow_reversing)"
    return StartBlockedError(f"{_too_close(world, 'start', start)}: {advice}")


def refusal(
    query: Query, starts: Roots, stop: Pose, names: tuple[str, str], failure: Failure | None
) -> PlanningError:
    """`names` are those of the leg's two ends."""
    name = names[1]
    if failure is None:
        return _no_fit(query, stop, name)
    if failure is Failure.TOO_NARROW:
        return _too_narrow(query, starts, stop)
    world, search = query.world, pose_search(query.world)
    driver, at_goal = search.driver, failure is Failure.GOAL_SHUT_IN
    nodes, end = search.trees[at_goal].nodes[1:], names[at_goal]
    nearby = NEARBY * (size_of(driver.body.reach, driver.margin) + driver.steering.least_radius)
    cause = f"there is no room to turn at the {end}"
    if math.hypot(np.ptp(nodes["x"]), np.ptp(nodes["y"])) > nearby:
        cause += ", or every way between is too tight for the body to turn through"
    if len(world.layers.marks):
        cause += ", with the obstacles that the scan saw"
    if len(world.wrong_ways):
        cause += ", within the one-way rules"
    goals = pose_ends.exactly_at(search, stop)
    if len(goals.poses) and not world.settings.allow_reversing:
        steering = driver.steering._replace(reverse_penalty=1.0)
        with suppress(PlanningTimeoutError):
            way = search.connect(
                starts, goals, query.deadline, EFFORT, driver._replace(steering=steering)
            )
            if isinstance(way, Way):
                return NoPathError(f"{cause}: the {name} is reachable only with allow_reversing")
    return NoPathError(cause)


def _no_fit(query: Query, stop: Pose, name: str) -> GoalBlockedError:
    world, tolerance = query.world, f"goal_tolerance {query.goal_tolerance:g}"
    if len(pose_ends.exactly_at(pose_search(world), (*stop[:2], math.nan)).poses):
        where = explanations.describe(name, world.grid.to_world(*stop[:2]))
        return GoalBlockedError(
            f"the body does not fit at this heading at {where}, nor within {tolerance}: "
            "turn it, or leave its yaw out"
        )
    return GoalBlockedError(
        f"{_too_close(world, name, stop)}, and the body does not fit within {tolerance}: "
        "move it or raise that"
    )


def _too_close(world: World, name: str, pose: Pose) -> str:
    costmap, body = world.costmap, body_of(world.settings, world.grid.resolution)
    if costmap.holds(cell_of(pose[:2]), cells.INFLATED | cells.INSCRIBED):
        return explanations.blocked(world, name, pose[:2])
    poses = np.array(
        [(*pose[:2], yaw) for yaw in ((0, 2, 4, 6) if math.isnan(pose[2]) else pose[2:])]
    )
    near = [
        words
        for kind, words in explanations.BESIDE.items()
        if body.clearance(costmap.codes, kind, poses, body.margin) < body.margin
    ]
    where = explanations.describe(name, world.grid.to_world(*pose[:2]))
    margin = explanations.margin_name(world.settings)
    return f"{where} is too close to {' and '.join(near) or 'an obstacle'} for {margin}"


def _too_narrow(query: Query, starts: Roots, stop: Pose) -> NoPathError:
    """The disc about the base knows more causes, if it is cut off too."""
    world, reach = query.world, 2 + query.goal_tolerance / query.world.grid.resolution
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
