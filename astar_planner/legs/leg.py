"""What the pipeline gives a leg planner, and what it gets back. In grid coordinates."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from astar_planner.limits import MAX_POSES
from astar_planner.model.arrays import Costs, GridPoints, GridPoses
from astar_planner.model.geometry import Point, Pose

ANY_HEADING = math.nan


class Waypoint(NamedTuple):
    """The start, a via point or the goal."""

    name: str  # which of these it is, for messages
    pose: Pose
    is_bidirectional: bool = False  # the opposite heading will do too
    approach: float = 0.0  # the last stretch before it, which runs straight along its heading

    @property
    def poses(self) -> list[Pose]:
        x, y, yaw = self.pose
        return [self.pose, (x, y, yaw + math.pi)] if self.is_bidirectional else [self.pose]

    @property
    def point(self) -> Point:
        return self.pose[:2]

    @property
    def has_heading(self) -> bool:
        return not math.isnan(self.pose[2])


class Leg(NamedTuple):
    poses: GridPoses | GridPoints  # a disc's have no yaws, since each faces the next
    is_moved: bool = False  # it ends near its waypoint, not at it
    lane_costs: Costs | None = None  # of each step: its share of a lane's cost, or NaN

    def followed_by(self, poses: GridPoses | GridPoints) -> "Leg":
        """The `poses` begin at its end, and are off the lanes."""
        lane_costs = self.lane_costs
        if lane_costs is not None:
            lane_costs = np.append(lane_costs, np.full(len(poses) - 1, np.nan))
        return Leg(np.concatenate([self.poses, poses[1:]]), self.is_moved, lane_costs)


class LegPlanner(Protocol):
    """Plans one trip, a leg at a time, from the start that it was made with."""

    def add_leg(self, target: Waypoint) -> int:
        """Plan on to `target`. Returns about how many poses that adds."""

    def finish(self) -> list[Leg]:
        """The escape, which is the start alone if that is clear, and then the legs."""


def check_pose_count(count: int) -> None:
    if count > MAX_POSES:
        raise ValueError(
            f"the path needs {count:,} poses, past the limit of {MAX_POSES:,}: raise path_spacing"
        )
