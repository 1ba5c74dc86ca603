"""Whether the robot has arrived, and whether it is getting any nearer."""

import math

from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.node_settings import ReplanSettings

LARGEST_JUMP = 0.25  # metres by which localisation may move a robot that is at its goal
SETBACK = 0.06  # metres; a robot that loses this much at the very end has had such a jump
LEAST_HEADWAY = 0.1  # metres
SHORTEST_STALL = 3.0  # seconds, however little patience there is for a blocked way


class Arrival:
    """Chasing the goal's position after every jump of localisation would never end."""

    def __init__(self) -> None:
        self._closest = math.inf
        #: Where the path ended when the robot was first set back. From then on, near is enough.
        self.settled_at: Pose | None = None

    def has_arrived(
        self, robot: Pose, end: Pose, remaining: float, settings: ReplanSettings
    ) -> bool:
        reach = max(settings.arrival_distance, LARGEST_JUMP)
        if self.settled_at and math.dist(robot[:2], self.settled_at[:2]) > reach + SETBACK:
            self.settled_at = None
        gap = math.dist(robot[:2], end[:2])
        if self.settled_at is None:
            is_at_the_end = max(remaining, gap) <= reach + SETBACK
            self._closest = min(self._closest, gap) if is_at_the_end else math.inf
            if reach >= gap > max(self._closest + SETBACK, settings.arrival_distance):
                self.settled_at = end
        is_near = self.settled_at is not None or gap <= settings.arrival_distance
        return is_near and abs(wrap_angle(robot[2] - end[2])) <= settings.arrival_angle


class Headway:
    """Counts only the time for which there was a path to follow."""

    def __init__(self) -> None:
        self._gained = self._seconds = 0.0

    def has_stalled(self, metres: float, seconds: float, patience: float) -> bool:
        self._gained, self._seconds = self._gained + metres, self._seconds + seconds
        if self._gained >= LEAST_HEADWAY:
            self._gained = self._seconds = 0.0
        return self._seconds > max(patience, SHORTEST_STALL)
