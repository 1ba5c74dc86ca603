"""The legs of a shaped robot's trip, from stop to stop. In grid coordinates."""

import math
import sys
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from astar_planner.costmap.layers import Layers
from astar_planner.kernels.poses.curves import ANY_GEAR, shift_cost
from astar_planner.kernels.poses.link_smoothing import price
from astar_planner.kernels.poses.links import end_gear
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.legs.shaped.smoothing import poses_along, smoothed
from astar_planner.legs.world import World
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.search import Failure, PoseSearch
from astar_planner.search.poses.tree import Roots

TRIAL_EFFORT = 5000  # expansions, for a way that is only one of several
_searches: WeakKeyDictionary[World, tuple[Layers, PoseSearch]] = WeakKeyDictionary()


class PoseLeg(NamedTuple):
    poses: GridPoses
    cost: float
    start_root: int
    gear: int  # at its end
    is_moved: bool = False  # it ends near its stop, not at it
    lane_costs: Array | None = None

    @property
    def end(self) -> Roots:
        return Roots.at(self.poses[-1:])


def ends_of(legs: list[PoseLeg]) -> Roots:
    """Where the next leg may begin. The cheapest of the `legs` comes first."""
    costs = np.array([leg.cost for leg in legs])
    poses, gears = np.array([leg.poses[-1] for leg in legs]), tuple(leg.gear for leg in legs)
    return Roots(poses, costs - costs[0], gears)


def pose_search(world: World) -> PoseSearch:
    """Made when it is first needed, and kept for as long as the world is."""
    layers, search = _searches.get(world, (None, None))
    if (
        not (layers and search)
        or layers.settings != world.settings
        or search.driver.base.wrong_ways is not world.wrong_ways
    ):
        search = PoseSearch(world.costmap, world.settings, world.wrong_ways)
    elif layers is not world.layers:
        search.guides.forget()
    _searches[world] = world.layers, search
    return search


def drive(
    query: Query, starts: Roots, goals: Roots, any_heading: bool = False, effort: int = sys.maxsize
) -> PoseLeg | Failure:
    """Search, smooth, and lay poses."""
    search = pose_search(query.world)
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
    poses = poses_along(search.driver, links, query.spacing)
    poses[-1, :2] = goals.poses[way.roots[1], :2]
    root = way.roots[0]
    cost = price(search.driver, links)
    gear = starts.gears[root] if starts.gears else ANY_GEAR
    if len(poses) > 1:
        cost += shift_cost(search.driver.steering, gear, end_gear(links[0], 0))
        gear = end_gear(links[-2], 1)
    return PoseLeg(poses, cost, root, gear)


def drive_to(query: Query, starts: Roots, stop: Pose) -> PoseLeg | Failure | None:
    """To the stop, or else within `goal_tolerance`. None if the robot fits nowhere there."""
    search, any_heading = pose_search(query.world), math.isnan(stop[2])
    goals = pose_ends.exactly_at(search, stop, starts)
    exact = drive(query, starts, goals, any_heading) if len(goals.poses) else None
    if isinstance(exact, PoseLeg) or not query.goal_tolerance:
        return exact
    reach = query.goal_tolerance / query.world.grid.resolution
    if (
        exact is Failure.START_SHUT_IN
        and search.trees[0].gap_to(stop) > reach + search.lattice.side
    ):
        return exact
    goals = pose_ends.near(search, stop, reach)
    effort = sys.maxsize if exact in (None, Failure.TOO_NARROW) else TRIAL_EFFORT
    moved = drive(query, starts, goals, any_heading, effort) if len(goals.poses) else None
    return moved._replace(is_moved=True) if isinstance(moved, PoseLeg) else exact or moved
