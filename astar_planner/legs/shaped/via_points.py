"""The headings at which a shaped robot may pass a via point that has none."""

import cmath
import math

from astar_planner.kernels.polyline import wrapped
from astar_planner.kernels.poses.motions import REVERSE
from astar_planner.legs.leg import ANY_HEADING
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.legs.shaped.driving import TRIAL_EFFORT, Drive, drive
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.tree import Roots

SAME_HEADING = 1e-3  # radians; not worth another search
WORTH_HALVING = 0.1  # radians between the best way in and the best way out; likewise


def from_best_arrival(query: Query, starts: Roots, leg: Drive, any_heading: bool) -> Drive:
    """The search takes any root that is nearly the best, which would show as a wiggle."""
    search = query.world.pose_search
    x, y, yaw = leg.poses[-1].tolist()
    legs = [leg]
    for root in sorted(set(range(len(starts.poses))) - {leg.start_root}):
        start = starts.only(root)
        goals = pose_ends.exactly_at(search, (x, y, ANY_HEADING if any_heading else yaw), start)
        other = drive(query, start, goals, any_heading, TRIAL_EFFORT)
        if isinstance(other, Drive):
            legs.append(other._replace(start_root=root, is_moved=leg.is_moved, run_in=leg.run_in))
    return min(legs, key=lambda each: starts.costs[each.start_root] + each.cost)


def arrivals(query: Query, starts: Roots, leg: Drive, next_stop: Pose) -> list[Drive]:
    """A leg to a via point without a yaw, and others that arrive at headings worth going on from.

    The cheapest comes first. The next leg chooses among them.
    """
    search = query.world.pose_search
    x, y, arrival = leg.poses[-1].tolist()
    departure = _best_departure(query, (x, y, arrival), next_stop)
    turn = wrapped(departure - arrival)
    halfway = arrival + turn / 2 if abs(turn) > WORTH_HALVING else arrival
    legs = [leg]
    tried = [arrival]
    start = starts.only(leg.start_root)
    for yaw in (_round_the_bend(leg, next_stop), departure, halfway):
        if all(abs(wrapped(yaw - each)) > SAME_HEADING for each in tried):
            tried.append(yaw)
            via = pose_ends.exactly_at(search, (x, y, yaw))
            other = drive(query, start, via, effort=TRIAL_EFFORT)
            if isinstance(other, Drive):
                legs.append(other._replace(start_root=leg.start_root, is_moved=leg.is_moved))
    return sorted(legs, key=lambda each: each.cost)


def _best_departure(query: Query, via: Pose, next_stop: Pose) -> float:
    search = query.world.pose_search
    headings = pose_ends.exactly_at(search, (*via[:2], ANY_HEADING))
    goals = pose_ends.exactly_at(search, next_stop)
    if not len(headings.poses):
        return via[2]
    ideal = drive(query, headings, goals, math.isnan(next_stop[2]))
    return ideal.poses.item(0, 2) if isinstance(ideal, Drive) else via[2]


def _round_the_bend(leg: Drive, next_stop: Pose) -> float:
    """The heading at a leg's end, along the circle through its start and the next stop."""
    before, via, after = (complex(x, y) for x, y, _ in (leg.poses[0], leg.poses[-1], next_stop))
    along = (via - before) * (after - via) * (after - before).conjugate()
    return cmath.phase(along) + math.pi * (leg.gear == REVERSE)
