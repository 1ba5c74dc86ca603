"""What a footprint cannot get to, although the disc about its base could."""

import numpy as np

from astar_planner.kernels.poses.heading_flood import HeadingFlood
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends
from astar_planner.legs.world import World
from astar_planner.model.arrays import Costs, GridPoses
from astar_planner.model.geometry import Stop
from astar_planner.planning.itinerary import waypoint_at


def rule_out_unreachable(query: Query, starts: list[Stop], goals: list[Stop], table: Costs) -> None:
    """Starts that one flood reaches share it."""
    world = query.world
    reach = world.pose_search.reach
    waiting = {
        row: start_poses(world, starts[row])
        for row in np.flatnonzero(np.isfinite(table).any(axis=1))
    }
    while waiting:
        first, poses = waiting.popitem()
        if not len(poses):  # it is deep in a keepout area, and its escape could end anywhere
            continue
        flood = reach.flood_from(poses, query.deadline)
        sharing = [row for row, others in waiting.items() if reach.has_reached(flood, others)]
        rows = [first, *sharing]
        for column in np.flatnonzero(np.isfinite(table[rows]).any(axis=0)):
            query.deadline.check()
            if not _is_reached(query, flood, goals[column]):
                table[rows, column] = np.inf
        for row in sharing:
            del waiting[row]


def start_poses(world: World, start: Stop) -> GridPoses:
    """Those in which the body fits at the start, or else within `start_tolerance` of it."""
    pose = waypoint_at(world.grid, "start", start).pose
    poses = ends.exactly_at(world.pose_search, pose).poses
    if len(poses) or not world.settings.start_tolerance:
        return poses
    tolerance = world.settings.start_tolerance / world.grid.resolution
    return ends.near(world.pose_search, pose, tolerance).poses[: ends.HEADINGS]


def _is_reached(query: Query, flood: HeadingFlood, goal: Stop) -> bool:
    search = query.world.pose_search
    pose = waypoint_at(query.world.grid, "goal", goal).pose
    if search.reach.has_reached(flood, ends.exactly_at(search, pose).poses):
        return True
    if not query.goal_tolerance:
        return False
    return search.reach.has_reached(flood, ends.near(search, pose, query.goal_reach).poses)
