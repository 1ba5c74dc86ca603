"""A shaped robot's drive from some poses to others. In grid coordinates."""

import math
import sys
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.poses.curves import ANY_GEAR, shift_cost
from astar_planner.kernels.poses.link_smoothing import price
from astar_planner.kernels.poses.links import end_gear
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.legs.shaped.smoothing import poses_along, smoothed
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.search import Failure
from astar_planner.search.poses.tree import Roots

TRIAL_EFFORT = 5000  # expansions, for a way that is only one of several


class Drive(NamedTuple):
    poses: GridPoses
    cost: float
    start_root: int
    gear: int  # at its end
    is_moved: bool = False  # it ends near its stop, not at it
    lane_costs: Array | None = None

    @property
    def end(self) -> Roots:
        return Roots.at(self.poses[-1:])


def ends_of(drives: list[Drive]) -> Roots:
    """Where the next leg may begin. The cheapest of the `drives` comes first."""
    costs = np.array([drive.cost for drive in drives])
    poses = np.array([drive.poses[-1] for drive in drives])
    gears = tuple(drive.gear for drive in drives)
    return Roots(poses, costs - costs[0], gears)


def drive(
    query: Query, starts: Roots, goals: Roots, any_heading: bool = False, effort: int = sys.maxsize
) -> Drive | Failure:
    """Search, smooth, and lay poses."""
    if not len(goals.poses):
        return Failure.NO_FIT
    search = query.world.pose_search
    way = search.connect(starts, goals, query.deadline, effort)
    if query.observer is not None and way is not Failure.TOO_NARROW:
        query.observer(search.exploration())
    if isinstance(way, Failure):
        return way
    links = way.links
    if any_heading:
        links["pose"][-1, 2] = math.nan
    if query.world.settings.smooth:
        links = smoothed(search.driver, links, query.deadline)
    poses = poses_along(search.driver, links)
    poses[-1, :2] = goals.poses[way.roots[1], :2]
    root = way.roots[0]
    cost = price(search.driver, links)
    gear = starts.gears[root] if starts.gears else ANY_GEAR
    if len(poses) > 1:
        cost += shift_cost(search.driver.steering, gear, end_gear(links[0], 0))
        gear = end_gear(links[-2], 1)
    return Drive(poses, cost, root, gear)


def drive_to(query: Query, starts: Roots, stop: Pose) -> Drive | Failure:
    """To the stop, or else within `goal_tolerance`."""
    search = query.world.pose_search
    any_heading = math.isnan(stop[2])
    exact = drive(query, starts, pose_ends.exactly_at(search, stop, starts), any_heading)
    if isinstance(exact, Drive) or not query.goal_tolerance:
        return exact
    is_far = exact is Failure.START_SHUT_IN and (
        search.trees[0].gap_to(stop) > query.goal_reach + search.lattice.side
    )
    if is_far:
        return exact
    goals = pose_ends.near(search, stop, query.goal_reach)
    effort = sys.maxsize if exact in (Failure.NO_FIT, Failure.TOO_NARROW) else TRIAL_EFFORT
    moved = drive(query, starts, goals, any_heading, effort)
    if isinstance(moved, Drive):
        return moved._replace(is_moved=True)
    return moved if exact is Failure.NO_FIT else exact
