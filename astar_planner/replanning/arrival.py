"""Whether the robot has arrived, and whether it is getting anywhere."""

import math

from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.node_settings import NodeSettings

LARGEST_JUMP = 0.25  # metres by which localisation may move a robot that is at its goal
SETBACK = 0.06  # metres; a robot that loses this much at the very end has had such a jump
SPENT_PATH, TIME_TO_STOP = 0.05, 1.5  # metres left of it, and seconds for which that has been so
LEAST_HEADWAY = 0.1  # metres
SHORTEST_STALL, SHORTEST_CIRCLING = 3.0, 60.0  # seconds, however little patience there is
CIRCLE = 3.0  # metres across, for a robot that turns on the spot


class Arrival:
    """Chasing the goal's position after every jump of localisation would never end.

    So after one jump the robot is settled: anywhere near `end` will do, and it turns where it is.
    """

    def __init__(self) -> None:
        self.is_settled = False
        self.stand_in: Pose | None = None  # to be planned to in place of the goal
        self.needs_new_path = False
        self._end: Pose = (0.0, 0.0, 0.0)  # of the last path to the goal itself
        self._closest, self._spent_for, self._has_tried_again = math.inf, 0.0, False

    def update(
        self, robot: Pose, end: Pose, remaining: float, seconds: float, settings: NodeSettings
    ) -> bool:
        """For a path that ends at `end`, `remaining` metres on. Returns whether it has arrived."""
        self._end = self._end if self.stand_in else end
        gap, reach = (
            math.dist(robot[:2], self._end[:2]),
            max(settings.arrival_distance, LARGEST_JUMP),
        )
        self._closest = min(self._closest, gap) if max(remaining, gap) <= reach else math.inf
        is_set_back = gap > max(self._closest + SETBACK, settings.arrival_distance)
        self.is_settled = (self.is_settled or is_set_back) and gap <= reach
        self.needs_new_path = False
        is_stuck = settings.minimum_turning_radius > 0 or gap > settings.arrival_distance
        if settings.is_shaped:
            self._notice_stopping_short(is_stuck and remaining < SPENT_PATH, seconds, gap <= reach)
        if not settings.minimum_turning_radius:
            self._place_stand_in(robot, settings.arrival_distance)
        is_near = self.is_settled or gap <= settings.arrival_distance
        return is_near and abs(wrap_angle(robot[2] - end[2])) <= settings.arrival_angle

    def _place_stand_in(self, robot: Pose, tolerance: float) -> None:
        old = self.stand_in
        if not self.is_settled:
            self.stand_in = None
        elif old is None or math.dist(robot[:2], old[:2]) > tolerance:
            self.stand_in = robot[0], robot[1], self._end[2]
        self.needs_new_path |= self.stand_in is not old

    def _notice_stopping_short(self, is_spent: bool, seconds: float, is_near: bool) -> None:
        """A car or a long body cannot shuffle sideways. After one more try, near will do."""
        self._spent_for = (self._spent_for + seconds) * is_spent
        if self._spent_for > TIME_TO_STOP:
            self.is_settled |= self._has_tried_again and is_near
            self._spent_for, self._has_tried_again, self.needs_new_path = 0.0, True, True


class Headway:
    """Counts only the time for which there was a path to follow."""

    def __init__(self) -> None:
        self._gained = self._stalled_for = self._circled_for = 0.0
        self._centre, self._least_remaining = (math.inf, math.inf), math.inf

    def has_stalled(self, gained: float, seconds: float, settings: NodeSettings) -> bool:
        self._gained, self._stalled_for = self._gained + gained, self._stalled_for + seconds
        if self._gained >= LEAST_HEADWAY:
            self._gained = self._stalled_for = 0.0
        return self._stalled_for > max(settings.patience, SHORTEST_STALL)

    def is_circling(
        self, robot: Pose, remaining: float, seconds: float, settings: NodeSettings
    ) -> bool:
        """It drives one new path after another, but gets no nearer, and nowhere else."""
        self._circled_for += seconds
        has_left = math.dist(robot[:2], self._centre) > CIRCLE + 4 * settings.minimum_turning_radius
        if has_left or remaining <= self._least_remaining - LEAST_HEADWAY:
            self._centre, self._least_remaining, self._circled_for = robot[:2], remaining, 0.0
        return self._circled_for > max(settings.patience, SHORTEST_CIRCLING)
