"""What every stage of one plan needs."""

from typing import NamedTuple

from astar_planner.legs.lane_router import Lanes
from astar_planner.legs.world import World
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import Observer


class Query(NamedTuple):
    world: World
    lanes: Lanes | None
    goal_tolerance: float
    deadline: Deadline
    observer: Observer | None

    @property
    def goal_reach(self) -> float:
        """`goal_tolerance`, in cells, and short of it by more than rounding could add."""
        return self.goal_tolerance / self.world.grid.resolution * (1 - 1e-9)
