"""The leg planner for a robot whose heading matters. In grid coordinates."""

import math

from astar_planner.legs import explanations
from astar_planner.legs.leg import Leg, Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.driving import Drive, drive_to, finished_poses
from astar_planner.legs.shaped.escape import Escapes, escapes_from
from astar_planner.legs.shaped.lane_following import along_lanes
from astar_planner.legs.shaped.refusals import refusal
from astar_planner.legs.shaped.smoothing import pose_count, poses_of_arc
from astar_planner.legs.shaped.via_points import through
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.search.poses.search import Failure
from astar_planner.search.poses.tree import Roots

ROUNDING = 2e-5  # cells or radians


class PoseLegPlanner:
    """A leg is smoothed only at the end, since the next may change its last heading."""

    def __init__(self, query: Query, start: Waypoint) -> None:
        self._query = query
        self._here = start
        self._escapes = Escapes.none_from(start.pose)
        self._drives: list[Drive] = []

    def add_leg(self, target: Waypoint) -> int:
        drives = self._drives
        if not drives:
            drives.append(self._set_out(target))
        elif not self._here.has_heading and (both := through(self._query, drives[-1], target)):
            drives[-1:] = both
        else:
            starts = drives[-1].end
            drives[-1] = drives[-1].with_its_heading_fixed()
            drives.append(self._checked(drive_to(self._query, starts, target), starts, target))
        self._here = target
        return pose_count(self._query.world.pose_search.checker, drives[-1].links) - 1

    def finish(self) -> list[Leg]:
        escape = Leg(self._escapes.ways[self._drives[0].start_root])
        return [escape, *map(self._as_leg, self._drives)]

    def _as_leg(self, drive: Drive) -> Leg:
        query = self._query
        leg = Leg(finished_poses(query, drive), drive.is_moved)
        if query.lanes:
            leg = along_lanes(query, leg, math.isnan(drive.links["pose"][-1, 2]))
        if drive.run_in:
            checker = query.world.pose_search.checker
            return leg.followed_by(poses_of_arc(checker, leg.poses[-1], drive.run_in, 0.0))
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
