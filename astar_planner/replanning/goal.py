"""What an application asks for, the states of its goal, and how one state leads to the next."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from astar_planner.errors import PlanningError
from astar_planner.model.geometry import Stop


class FramedPose(NamedTuple):
    pose: Stop  # a waypoint may have no heading
    frame: str = ""  # empty for the map's


@dataclass(frozen=True, eq=False)
class Goal:
    stops: tuple[FramedPose, ...]  # any waypoints, then the goal itself
    stamp: str = ""  # the sender's own name for it


class Trip(NamedTuple):
    """What a search was asked for, in the map's frame."""

    start: Stop
    stops: tuple[Stop, ...]


class Skipped(NamedTuple):
    number: int  # of the waypoint, counted from 1
    stop: Stop
    error: PlanningError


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


class Reason(Enum):
    """Why a goal is in its state."""

    PATH_FOUND = auto()
    NOT_LOCALISED = auto()  # there is no map, or no pose of the robot on it
    NO_GOAL_TRANSFORM = auto()
    INPUT_FAILED = auto()  # a sensor, the mask, a file or the newest map
    NO_WAY = auto()
    PASSER_BY = auto()  # the way round is long, and `detour_wait` has not passed
    SEARCH_REFUSED = auto()  # the goal is in a wall or off the map, or the search ran out of time
    HOPELESS = auto()  # a malformed goal, another map, no progress or an internal error
    ARRIVED = auto()
    CANCELLED = auto()
    NEWER_GOAL = auto()


class Wait(NamedTuple):
    """Each `clock` counts only the time that is spent on it, until a path is found."""

    clock: str
    seconds: float | None = None  # None for `patience`
    then: State = State.FAILED


class Transition(NamedTuple):
    first: State  # from `waiting`
    later: State  # from `following` or `blocked`
    while_waiting: Wait = Wait("", math.inf)
    while_blocked: Wait = Wait("", math.inf)


WAITING, FOLLOWING, BLOCKED, FAILED = State.WAITING, State.FOLLOWING, State.BLOCKED, State.FAILED

TRANSITIONS = {
    Reason.PATH_FOUND: Transition(FOLLOWING, FOLLOWING),
    Reason.NOT_LOCALISED: Transition(WAITING, BLOCKED, Wait("input", 10.0), Wait("pose")),
    Reason.NO_GOAL_TRANSFORM: Transition(WAITING, BLOCKED, Wait("transform", 2.0), Wait("pose")),
    Reason.INPUT_FAILED: Transition(WAITING, BLOCKED, Wait("input", 10.0, then=BLOCKED)),
    Reason.NO_WAY: Transition(BLOCKED, BLOCKED, while_blocked=Wait("way")),
    Reason.PASSER_BY: Transition(BLOCKED, BLOCKED),
    Reason.SEARCH_REFUSED: Transition(FAILED, BLOCKED, while_blocked=Wait("way")),
    Reason.HOPELESS: Transition(FAILED, FAILED),
    Reason.ARRIVED: Transition(State.REACHED, State.REACHED),
    Reason.CANCELLED: Transition(State.CANCELLED, State.CANCELLED),
    Reason.NEWER_GOAL: Transition(State.OVERTAKEN, State.OVERTAKEN),
}


class Status(NamedTuple):
    goal: Goal | None = None
    state: State = State.IDLE
    reason: Reason | None = None
    error: Exception | None = None  # the reason in words, unless all is well
    distance_remaining: float = 0.0
    goal_offset: float = 0.0
    stops: tuple[FramedPose, ...] = ()  # those neither passed nor skipped
    skipped: tuple[Skipped, ...] = ()
    trip: Trip | None = None  # of its last search

    @property
    def stops_remaining(self) -> int:
        return len(self.stops)

    @property
    def waypoint_numbers(self) -> list[int]:
        """Of those that are left, as they were counted in the goal."""
        skipped = {each.number for each in self.skipped}
        given = len(self.goal.stops) if self.goal else 0
        kept = [number for number in range(1, given + 1) if number not in skipped]
        return kept[len(kept) - len(self.stops) : -1]

    @property
    def error_name(self) -> str:
        return type(self.error).__name__ if self.error else ""
