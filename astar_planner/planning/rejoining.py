"""The rest of an earlier path, for a robot that has moved on beside it."""

from dataclasses import replace

import numpy as np

from astar_planner.errors import PlanningError
from astar_planner.model.geometry import Point
from astar_planner.model.path import Path
from astar_planner.planning.pipeline import Trip
from astar_planner.planning.smoothing import length_of
from astar_planner.planning.validity import rejoining_pose
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline


def rejoined(world: World, path: Path, start: Point, nearest: int, via_left: int) -> Path | None:
    """From a `start` near pose `nearest`, with the last `via_left` via points. None if it can't."""
    dropped = len(path.via_indices) - via_left
    via = path.via_indices[dropped:]
    merge = min((max(rejoining_pose(world, path, nearest), path.clear_from), *via[:1]))
    if merge < nearest or any(index > nearest for index in path.via_indices[:dropped]):
        return None  # it would skip a via point, or visit one that is no longer wanted
    trip = Trip(world, None, 0.0, Deadline(world.settings.max_planning_time), None)
    try:
        link = trip.plan(start, [tuple(path.poses[merge].tolist())])
    except PlanningError:
        return None
    poses = np.concatenate([link.poses[:-1], path.poses[merge:]])
    shift = len(link.poses) - 1 - merge
    return replace(
        link,
        poses=poses,
        length=length_of(poses),
        goal_offset=path.goal_offset,
        via_indices=tuple(index + shift for index in via),
        via_offsets=path.via_offsets[dropped:],
    )
