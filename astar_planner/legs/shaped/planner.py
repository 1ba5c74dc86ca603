"""The leg planner for a robot whose heading matters. In grid coordinates."""

import math

from astar_planner.legs import explanations
from astar_planner.legs.leg import Leg, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import via_points
from astar_planner.legs.shaped.driving import Drive, drive_to, ends_of
from astar_planner.legs.shaped.escape import Escapes, escapes_from
from astar_planner.legs.shaped.lane_following import along_lanes
from astar_planner.legs.shaped.refusals import refusal
from astar_planner.legs.shaped.smoothing import poses_of_arc
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.search.poses.search import Failure
from astar_planner.search.poses.tree import Roots

ROUNDING = 2e-5  # cells or radians


class PoseLegPlanner:
    """It keeps several drives to a via point that has no yaw, and the next leg chooses one."""

    def __init__(self, query: Query, start: Waypoint) -> None:
        self._query = query
        self._here = start
        self._escapes = Escapes.none_from(start.pose)
        self._choices: list[list[Drive]] = []  # for each leg, the cheapest first

    def add_leg(self, target: Waypoint, onward: Waypoint | None) -> int:
        query = self._query
        if self._choices:
            starts = ends_of(self._choices[-1])
            drive = self._checked(drive_to(query, starts, target), starts, target)
            drive = via_points.from_best_arrival(query, starts, drive, not target.has_heading)
        else:
            drive = self._set_out(target)
            starts = self._escapes.ends
        if onward and not target.has_heading:
            self._choices.append(via_points.arrivals(query, starts, drive, onward.pose))
        else:
            self._choices.append([drive])
        self._here = target
        return len(drive.poses) - 1

    def finish(self) -> list[Leg]:
        legs: list[Leg] = []
        chosen = 0
        for drives in reversed(self._choices):
            drive = drives[chosen]
            if self._query.lanes:
                ends_freely = not legs and not self._here.has_heading
                drive = along_lanes(self._query, drive, ends_freely)
            legs.append(self._as_leg(drive))
            chosen = drive.start_root
        return [Leg(self._escapes.ways[chosen]), *reversed(legs)]

    def _as_leg(self, drive: Drive) -> Leg:
        checker = self._query.world.pose_search.checker
        leg = Leg(drive.poses, drive.is_moved, drive.lane_costs)
        if drive.run_in:
            return leg.followed_by(poses_of_arc(checker, drive.poses[-1], drive.run_in, 0.0))
        return leg

    def _set_out(self, target: Waypoint) -> Drive:
        """The first leg, after whichever escape suits it."""
        start = self._here
        if any(_is_same(start.pose, pose) for pose in target.poses):
            target = Waypoint(target.name, start.pose)
        outcome: Drive | Failure | None = None
        for escapes in escapes_from(self._query, start.pose):
            self._escapes = escapes
            outcome = drive_to(self._query, escapes.ends, target)
            if outcome is not Failure.START_SHUT_IN:
                break
        if outcome is None:
            raise explanations.stuck(self._query.world, start)
        return self._checked(outcome, self._escapes.ends, target)

    def _checked(self, outcome: Drive | Failure, starts: Roots, target: Waypoint) -> Drive:
        if isinstance(outcome, Failure):
            raise refusal(self._query, starts, self._here, target, outcome)
        return outcome


def _is_same(start: Pose, goal: Pose) -> bool:
    """But for rounding, which a car could make up for only with a loop."""
    turn = 0.0 if math.isnan(goal[2]) else wrap_angle(goal[2] - start[2])
    return math.dist(start[:2], goal[:2]) <= ROUNDING and abs(turn) <= ROUNDING
