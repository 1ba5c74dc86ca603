"""What the pipeline gives a leg planner, and what it gets back. In grid coordinates."""

import math
from typing import NamedTuple, Protocol

from astar_planner.limits import MAX_POSES
from astar_planner.model.arrays import Costs, GridPoints, GridPoses
from astar_planner.model.geometry import Point, Pose

ANY_HEADING = math.nan


class Waypoint(NamedTuple):
    """The start, a via point or the goal."""

    name: str  # which of these it is, for messages
    pose: Pose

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


class LegPlanner(Protocol):
    """Plans one trip, a leg at a time, from the start that it was made with."""

    def add_leg(self, target: Waypoint, onward: Waypoint | None) -> int:
        """Plan on to `target`, which `onward` follows. Returns about how many poses that adds."""

    def finish(self) -> list[Leg]:
        """The escape, which is the start alone if that is clear, and then the legs."""


def check_pose_count(count: int) -> None:
    if count > MAX_POSES:
        raise ValueError(
            f"the path needs {count:,} poses, past the limit of {MAX_POSES:,}: raise path_spacing"
        )
