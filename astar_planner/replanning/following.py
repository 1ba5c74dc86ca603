"""A robot on its path: whether that still holds, and whether the robot is getting anywhere."""

import math
from typing import NamedTuple

from astar_planner.model.geometry import Point, Pose, wrap_angle
from astar_planner.node_settings import NodeSettings
from astar_planner.planning.route_keeping import PathInUse
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.goal_search import Outcome
from astar_planner.replanning.sensing.snapshot import Scene

LARGEST_JUMP = 0.25  # metres by which localisation may move a robot that is at its goal
LEAST_JUMP = 0.06  # metres; a robot that loses less at the very end has only wobbled
SPENT_PATH = 0.05  # metres; a path with less left has been driven
TIME_TO_STOP = 1.5  # seconds that a controller gets for the last of it
LEAST_HEADWAY = 0.1  # metres; less is noise
SETBACK = 0.5  # metres; a way that grows by less is soon made up
SAME_PLACE = 2.0  # metres, plus a loop; more ends a wider shuffle, and forgives fewer detours
SHORTEST_STALL = 3.0  # seconds to get going, however little patience there is


class ActivePath(PathInUse):
    """A search's outcome, checked against each new scene."""

    def __init__(self, outcome: Outcome, scene: Scene) -> None:
        super().__init__(outcome.path)
        self.shortfall = outcome.shortfall
        self.looks_at = outcome.looks_at
        self.via_count = len(outcome.path.via_indices)  # of those not yet passed
        self.checked_on = scene

    @property
    def end(self) -> Pose:
        x, y, yaw = self.path.poses[-1].tolist()
        return x, y, yaw

    def holds(self, scene: Scene, robot: Pose) -> bool:
        """Follows the robot. False if it has strayed, the rules changed or the rest is blocked."""
        if not (self.follow(robot, scene.settings) and scene.has_rules_of(self.checked_on)):
            return False
        if scene is not self.checked_on and not is_valid(scene, self.path, self.place.pose):
            return False
        self.checked_on = scene
        return True

    def take_passed_vias(self, settings: NodeSettings) -> int:
        """How many it has passed since the last call. A robot that has strayed passes none."""
        before = self.via_count
        if self.place.gap <= settings.stray_distance:
            self.via_count = len(self.vias_ahead)
        return before - self.via_count


class Arrival:
    """Chasing the goal's position after every jump of localisation would never end.

    So after one jump the robot is settled: anywhere near the end will do, and it turns where it is.
    """

    def __init__(self) -> None:
        self.is_settled = False
        self.stand_in: Pose | None = None  # to be planned to in place of the goal
        self.needs_new_path = False
        self._end: Pose = (0.0, 0.0, 0.0)  # of the last path to the goal itself
        self._closest = math.inf
        self._stuck_for = 0.0

    def update(self, robot: Pose, path: ActivePath, seconds: float, settings: NodeSettings) -> bool:
        """Returns whether the robot has arrived."""
        if self.stand_in is None:
            self._end = path.end
        gap = math.dist(robot[:2], self._end[:2])
        reach = max(settings.arrival_distance, LARGEST_JUMP)
        self._closest = min(self._closest, gap) if max(path.remaining, gap) <= reach else math.inf
        has_jumped = gap > max(self._closest + LEAST_JUMP, settings.arrival_distance)
        self.is_settled = (self.is_settled or has_jumped) and gap <= reach
        self.needs_new_path = False
        if settings.is_shaped:
            needs_to_drive = settings.minimum_turning_radius > 0 or gap > settings.arrival_distance
            is_stuck = needs_to_drive and path.remaining < SPENT_PATH
            self._notice_stopping_short(is_stuck, seconds, is_near=gap <= reach)
        if not settings.minimum_turning_radius:
            self._place_stand_in(robot, settings.arrival_distance)
        is_near = self.is_settled or gap <= settings.arrival_distance
        return is_near and abs(wrap_angle(robot[2] - path.end[2])) <= settings.arrival_angle

    def _place_stand_in(self, robot: Pose, tolerance: float) -> None:
        old = self.stand_in
        if not self.is_settled:
            self.stand_in = None
        elif old is None or math.dist(robot[:2], old[:2]) > tolerance:
            self.stand_in = robot[0], robot[1], self._end[2]
        self.needs_new_path |= self.stand_in is not old

    def _notice_stopping_short(self, is_stuck: bool, seconds: float, is_near: bool) -> None:
        """A car or a long body cannot shuffle sideways, so near is better than another lap."""
        self._stuck_for = self._stuck_for + seconds if is_stuck else 0.0
        if self._stuck_for > TIME_TO_STOP:
            self.is_settled |= is_near
            self.needs_new_path = True
            self._stuck_for = 0.0


class Setback(NamedTuple):
    place: Point
    left: float  # metres to drive after it

    def repeats(self, earlier: "Setback", settings: NodeSettings) -> bool:
        same_place = SAME_PLACE + 4 * settings.minimum_turning_radius
        is_near = math.dist(self.place, earlier.place) <= same_place
        return is_near and self.left <= earlier.left + SAME_PLACE


class Headway:
    """Progress is having less left to drive than ever. Only time with a path to follow counts.

    A detour makes the way longer, so such a setback starts the count afresh, unless it only
    repeats an earlier one.
    """

    def __init__(self) -> None:
        self._least_left = math.inf
        self._stalled_for = 0.0
        self._setbacks: list[Setback] = []

    def has_stalled(self, robot: Pose, left: float, seconds: float, settings: NodeSettings) -> bool:
        if settings.start_source == "initialpose":  # where nothing moves
            return False
        if left <= self._least_left - LEAST_HEADWAY:
            self._least_left = left
            self._stalled_for = 0.0
        elif left > self._least_left + SETBACK:
            setback = Setback(robot[:2], left)
            if not any(setback.repeats(each, settings) for each in self._setbacks):
                self._setbacks.append(setback)
                self._least_left = left
        self._stalled_for += seconds
        return self._stalled_for > max(settings.patience, SHORTEST_STALL)
