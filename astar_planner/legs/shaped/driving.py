"""A shaped robot's drive from one of some poses to one of some others. In grid coordinates."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.poses.link_smoothing import price
from astar_planner.kernels.poses.links import first_gear, last_gear
from astar_planner.kernels.poses.motions import ANY_GEAR, shift_cost
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends
from astar_planner.legs.shaped.smoothing import poses_along, smoothed
from astar_planner.model.arrays import Costs, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.motion.model import gears_of
from astar_planner.search.poses.search import Failure
from astar_planner.search.poses.tree import Roots

TRIAL_EFFORT = 5000  # expansions, for a way that is only one of several


class Drive(NamedTuple):
    poses: GridPoses
    cost: float
    start_root: int
    gear: int  # at its end
    run_in: float = 0.0  # the straight stretch from there to the goal; negative in reverse
    is_moved: bool = False  # it ends near its stop, not at it
    lane_costs: Costs | None = None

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
    query: Query,
    starts: Roots,
    goals: Roots,
    any_heading: bool = False,
    effort: int = sys.maxsize,
    approach: float = 0.0,
) -> Drive | Failure:
    """Search, smooth, and lay poses. With an `approach`, the `goals` are where that begins."""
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
        links["pose"][-1, 2] = ANY_HEADING
    if query.world.settings.smooth:
        links = smoothed(search, links, query.deadline)
    poses = poses_along(search.checker, links)
    poses[-1, :2] = goals.poses[way.goal_root, :2]
    cost = price(search.checker, links)
    gear = starts.gears[way.start_root] if starts.gears else ANY_GEAR
    if len(poses) > 1:
        cost += shift_cost(search.checker.rules, gear, first_gear(links[0]))
        gear = last_gear(links[-2])
    run_in = approach * goals.gears[way.goal_root] if approach else 0.0
    return Drive(poses, cost, way.start_root, gear, run_in)


def drive_to(query: Query, starts: Roots, stop: Waypoint) -> Drive | Failure:
    """To the stop, or else within `goal_tolerance`."""
    search = query.world.pose_search

    def attempt(poses_for: Callable[[Pose], Roots], effort: int) -> Drive | Failure:
        parts = [poses_for(pose) for pose in stop.poses]
        if stop.approach:
            gears = gears_of(query.world.settings)
            parts = [
                ends.run_ins(search, part, stop.approach, gear) for part in parts for gear in gears
            ]
        goals = ends.pooled(parts)
        return drive(query, starts, goals, not stop.has_heading, effort, stop.approach)

    exact = attempt(lambda pose: ends.exactly_at(search, pose, starts), sys.maxsize)
    if isinstance(exact, Drive) or not query.goal_tolerance:
        return exact
    within = query.goal_reach + stop.approach + search.lattice.side
    if exact is Failure.START_SHUT_IN and search.trees[0].gap_to(stop.pose) > within:
        return exact
    effort = sys.maxsize if exact in (Failure.NO_FIT, Failure.TOO_NARROW) else TRIAL_EFFORT
    moved = attempt(lambda pose: ends.near(search, pose, query.goal_reach), effort)
    if isinstance(moved, Drive):
        return moved._replace(is_moved=True)
    return moved if exact is Failure.NO_FIT else exact
