"""What an application asks for, and what it is told."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from astar_planner.model.geometry import Pose


class FramedPose(NamedTuple):
    pose: Pose
    frame: str = ""  # empty for the map's


@dataclass(frozen=True, eq=False)
class Goal:
    stops: tuple[FramedPose, ...]  # any waypoints, then the goal itself
    stamp: str = ""  # the sender's own name for it


class State(Enum):
    IDLE = "idle"
    WAITING = "waiting"
    FOLLOWING = "following"
    BLOCKED = "blocked"
    REACHED = "reached"
    FAILED = "failed"
    CANCELLED = "cancelled"
    OVERTAKEN = "overtaken"

    @property
    def is_active(self) -> bool:
        return self in (State.WAITING, State.FOLLOWING, State.BLOCKED)


class Status(NamedTuple):
    goal: Goal | None = None
    state: State = State.IDLE
    error: Exception | None = None
    distance_remaining: float = 0.0
    goal_offset: float = 0.0
    stops_remaining: int = 0
