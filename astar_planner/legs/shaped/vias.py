"""Which via points a shaped robot drives to, and the headings at which it may pass them."""

import cmath
import math
from collections.abc import Sequence

from astar_planner.kernels.poses.curves import REVERSE, wrapped
from astar_planner.legs.query import Query
from astar_planner.legs.shaped import ends as pose_ends
from astar_planner.legs.shaped.legs import TRIAL_EFFORT, PoseLeg, drive, pose_search
from astar_planner.model.geometry import Pose, Stop
from astar_planner.search.poses.tree import Roots

NEARLY_REPEATED = 0.04  # metres; a step aside this small would take a loop, or two turns
SAME_HEADING = 1e-3
WORTH_HALVING = 0.1  # radians, between the best way in and the best way out


def stand_ins(places: Sequence[Stop], tolerance: float) -> list[int]:
    """For the start and each stop, its own index, or that of a neighbour that it nearly repeats."""
    owners, vias = list(range(len(places))), range(1, len(places) - 1)
    for index in vias:
        if repeats(places[index], places[owners[index - 1]], tolerance):
            owners[index] = owners[index - 1]
    for index in reversed(vias):
        later = owners[index + 1]
        if later > index and repeats(places[index], places[later], tolerance):
            owners[index] = later
    return owners


def repeats(stop: Stop, other: Stop, tolerance: float) -> bool:
    """Whether a robot at `other` is as good as at `stop`."""
    if math.dist(stop[:2], other[:2]) > min(tolerance, NEARLY_REPEATED):
        return False
    return len(stop) == 2 or (
        len(other) == 3 and abs(wrapped(stop[2] - other[2])) <= min(tolerance, SAME_HEADING)
    )


def from_best_arrival(query: Query, starts: Roots, leg: PoseLeg, any_heading: bool) -> PoseLeg:
    """The search takes any root that is nearly the best, which would show as a wiggle."""
    search, (x, y, yaw) = pose_search(query.world), leg.poses[-1].tolist()
    legs = [leg]
    for root in sorted(set(range(len(starts.poses))) - {leg.start_root}):
        start = starts.only(root)
        goals = pose_ends.exactly_at(search, (x, y, math.nan if any_heading else yaw), start)
        if len(goals.poses):
            other = drive(query, start, goals, any_heading, TRIAL_EFFORT)
            if isinstance(other, PoseLeg):
                legs.append(other._replace(start_root=root, is_moved=leg.is_moved))
    return min(legs, key=lambda each: starts.costs[each.start_root] + each.cost)


def arrivals(query: Query, starts: Roots, leg: PoseLeg, next_stop: Pose) -> list[PoseLeg]:
    """A leg to a via point without a yaw, and others that arrive at headings worth going on from.

    The cheapest comes first. The next leg chooses among them.
    """
    search, (x, y, arrival) = pose_search(query.world), leg.poses[-1].tolist()
    departure = _best_departure(query, (x, y, arrival), next_stop)
    turn = wrapped(departure - arrival)
    halfway = arrival + turn / 2 * (abs(turn) > WORTH_HALVING)
    legs, tried, start = [leg], [arrival], starts.only(leg.start_root)
    for yaw in (_round_the_bend(leg, next_stop), departure, halfway):
        if all(abs(wrapped(yaw - each)) > SAME_HEADING for each in tried):
            tried.append(yaw)
            via = pose_ends.exactly_at(search, (x, y, yaw))
            other = drive(query, start, via, effort=TRIAL_EFFORT) if len(via.poses) else None
            if isinstance(other, PoseLeg):
                legs.append(other._replace(start_root=leg.start_root, is_moved=leg.is_moved))
    return sorted(legs, key=lambda each: each.cost)


def _best_departure(query: Query, via: Pose, next_stop: Pose) -> float:
    search = pose_search(query.world)
    headings, goals = (
        pose_ends.exactly_at(search, each) for each in ((*via[:2], math.nan), next_stop)
    )
    if not (len(headings.poses) and len(goals.poses)):
        return via[2]
    ideal = drive(query, headings, goals, math.isnan(next_stop[2]))
    return ideal.poses.item(0, 2) if isinstance(ideal, PoseLeg) else via[2]


def _round_the_bend(leg: PoseLeg, next_stop: Pose) -> float:
    """The heading at a leg's end, along the circle through its start and the next stop."""
    before, via, after = (complex(x, y) for x, y, _ in (leg.poses[0], leg.poses[-1], next_stop))
    along = (via - before) * (after - via) * (after - before).conjugate()
    return cmath.phase(along) + math.pi * (leg.gear == REVERSE)
