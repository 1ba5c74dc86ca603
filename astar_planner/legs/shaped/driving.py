"""A shaped robot's drive from one of some poses to one of some others. In grid coordinates."""

import sys
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.poses.links import last_gear
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends
from astar_planner.legs.shaped.smoothing import poses_along, smoothed
from astar_planner.model.arrays import Array, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.motion.model import gears_of
from astar_planner.search.poses.search import WALLED_IN, Failure
from astar_planner.search.poses.tree import Roots

TRIAL_EFFORT = 5000  # expansions, for a way that is only one of several


class Drive(NamedTuple):
    """As the search found it."""

    links: Array
    start_root: int
    run_in: float = 0.0  # the straight stretch from its end to the goal; negative in reverse
    is_moved: bool = False  # it ends near its stop, not at it

    @property
    def last_pose(self) -> Pose:
        x, y, _ = self.links["pose"][-1].tolist()
        return x, y, self.links["pose"][0, 2] + self.links["motions"][:-1, :, 1].sum()

    @property
    def end(self) -> Roots:
        return Roots(np.array([self.last_pose]), np.zeros(1), (last_gear(self.links[-2]),))

    def with_its_heading_fixed(self) -> "Drive":
        """For a leg to go on from."""
        links = self.links.copy()
        links["pose"][-1] = self.last_pose
        return self._replace(links=links)


def drive(
    query: Query,
    starts: Roots,
    goals: Roots,
    any_heading: bool = False,
    effort: int = sys.maxsize,
    approach: float = 0.0,
) -> Drive | Failure:
    """With an `approach`, the `goals` are where that begins."""
    if not len(goals.poses):
        return Failure.NO_FIT
    search = query.world.pose_search
    way = search.connect(starts, goals, query.deadline, effort)
    if query.observer is not None and way is not Failure.TOO_NARROW:
        query.observer(search.exploration())
    if isinstance(way, Failure):
        return way
    if any_heading:
        way.links["pose"][-1, 2] = ANY_HEADING
    run_in = approach * goals.gears[way.goal_root] if approach else 0.0
    return Drive(way.links, way.start_root, run_in)


def finished_poses(query: Query, found: Drive) -> GridPoses:
    search = query.world.pose_search
    links = found.links.copy()
    if query.world.settings.smooth:
        links = smoothed(search, links, query.deadline)
    poses = poses_along(search.checker, links)
    poses[-1, :2] = found.links["pose"][-1, :2]
    return poses


def drive_to(
    query: Query, starts: Roots, stop: Waypoint, effort: int = sys.maxsize
) -> Drive | Failure:
    """To the stop, or else within `goal_tolerance`."""
    search = query.world.pose_search

    def goals_among(parts: list[Roots]) -> Roots:
        if stop.approach:
            gears = gears_of(query.world.settings)
            parts = [
                ends.run_ins(search, part, stop.approach, gear) for part in parts for gear in gears
            ]
        return ends.pooled(parts)

    goals = goals_among([ends.exactly_at(search, pose, starts) for pose in stop.poses])
    exact = drive(query, starts, goals, not stop.has_heading, effort, stop.approach)
    if isinstance(exact, Drive) or not query.goal_tolerance:
        return exact
    within = query.goal_reach + stop.approach + search.lattice.side
    if exact is Failure.START_SHUT_IN and search.trees[0].gap_to(stop.pose) > within:
        return exact
    goals = goals_among([ends.near(search, pose, query.goal_reach) for pose in stop.poses])
    if exact in WALLED_IN and search.walled_in(starts, goals, query.deadline):
        return exact
    effort = effort if exact in (Failure.NO_FIT, Failure.TOO_NARROW) else TRIAL_EFFORT
    moved = drive(query, starts, goals, not stop.has_heading, effort, stop.approach)
    if isinstance(moved, Drive):
        return moved._replace(is_moved=True)
    return moved if exact is Failure.NO_FIT else exact
