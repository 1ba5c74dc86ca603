"""From the start and the stops that a caller gives, to the waypoints that legs are planned to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from astar_planner.errors import GoalOutsideMapError, PlanningError, StartOutsideMapError
from astar_planner.legs import explanations
from astar_planner.legs.endpoints import cell_of
from astar_planner.legs.leg import ANY_HEADING, Waypoint
from astar_planner.legs.query import Query
from astar_planner.model.geometry import Stop, compose, wrap_angle
from astar_planner.model.grid import GridMap
from astar_planner.settings import Settings

SAME_POINT = 0.001  # metres; no robot could tell two points this close apart
SAME_HEADING = 0.001  # radians; likewise
NEARLY_REPEATED = (
    0.04  # metres; for a shaped robot, so small a step aside takes a loop or two turns
)
ROUNDING = 1e-6  # metres or radians


class Itinerary(NamedTuple):
    """Each list but the last has an entry for the start, each via point and the goal."""

    stops: list[Stop]  # in metres, with only the yaws that count
    waypoints: list[Waypoint]
    passed_with: list[int]  # its own index, or that of a neighbour which it nearly repeats
    visited: list[int]  # the indices of those that repeat no other


def itinerary_of(query: Query, start: Stop, stops: Sequence[Stop]) -> Itinerary:
    settings = query.world.settings
    places = [start, *_with_wanted_yaws(stops, settings)]
    if settings.is_shaped and len(start) < 3:
        raise ValueError(
            "the start needs a yaw, (x, y, yaw), since footprint, minimum_turning_radius, "
            "allow_reversing or allow_sideways is set"
        )
    names = ["start", *["via point"] * (len(stops) - 1), "goal"]
    waypoints = []
    for index, (name, place) in enumerate(zip(names, places, strict=True)):
        try:
            waypoints.append(waypoint_at(query.world.grid, name, place))
        except PlanningError as error:
            raise in_leg(error, max(index, 1), len(stops)) from None
    passed_with = _merge_repeats(places, _repeat_distance(query))
    visited = sorted(set(passed_with))
    if waypoints[-1].has_heading and (settings.bidirectional_goal or settings.approach_distance):
        waypoints[-1] = _with_goal_rules(query, waypoints[-1], waypoints[visited[-2]])
    return Itinerary(places, waypoints, passed_with, visited)


def waypoint_at(grid: GridMap, name: str, stop: Stop) -> Waypoint:
    x, y = grid.to_grid(stop[0], stop[1])
    if not grid.contains(cell_of((x, y))):
        error = StartOutsideMapError if name == "start" else GoalOutsideMapError
        place = stop[0], stop[1]
        raise error(explanations.outside_map(name, place, grid), place)
    yaw = wrap_angle(stop[2] - grid.origin[2]) if len(stop) == 3 else ANY_HEADING
    return Waypoint(name, (x, y, yaw))


def in_leg(error: PlanningError, leg: int, legs: int) -> PlanningError:
    """The same error, saying which leg it is about. Legs count from 1."""
    error.leg = leg
    if legs > 1:
        names = ["the start", *(f"via point {number}" for number in range(1, legs)), "the goal"]
        error.args = (f"leg {leg} of {legs}, from {names[leg - 1]} to {names[leg]}: {error}",)
    return error


def _with_goal_rules(query: Query, goal: Waypoint, before: Waypoint) -> Waypoint:
    """A robot that is on the run-in already goes on from where it is."""
    settings = query.world.settings
    resolution = query.world.grid.resolution
    goal = goal._replace(is_bidirectional=settings.bidirectional_goal)
    approach = settings.approach_distance / resolution
    for x, y, yaw in goal.poses:
        ahead, aside, _ = compose((0, 0, -yaw), (x - before.pose[0], y - before.pose[1], 0))
        is_in_line = abs(aside) * resolution <= ROUNDING
        if settings.is_shaped and before.has_heading:
            is_in_line &= abs(wrap_angle(yaw - before.pose[2])) <= ROUNDING
        if is_in_line and (ahead >= 0 or settings.allow_reversing):
            approach = min(approach, abs(ahead))
    return goal._replace(approach=approach)


def _with_wanted_yaws(stops: Sequence[Stop], settings: Settings) -> list[Stop]:
    *via, goal = stops
    if not (settings.is_shaped and settings.use_via_headings):
        via = [stop[:2] for stop in via]
    if settings.use_final_approach_orientation:
        goal = goal[:2]
    return [*via, goal]


def _repeat_distance(query: Query) -> float:
    settings = query.world.settings
    if not settings.is_shaped:
        return SAME_POINT
    if settings.minimum_turning_radius:  # it could reach no such point that is not dead ahead
        return max(min(query.goal_tolerance, settings.minimum_turning_radius / 2), ROUNDING)
    return max(min(query.goal_tolerance, NEARLY_REPEATED), ROUNDING)


def _merge_repeats(places: Sequence[Stop], distance: float) -> list[int]:
    """A via point that nearly repeats a neighbour would make a tiny reversal, or a loop."""
    passed_with = list(range(len(places)))
    vias = range(1, len(places) - 1)
    for index in vias:
        earlier = passed_with[index - 1]
        if _repeats(places[index], places[earlier], distance):
            passed_with[index] = earlier
    for index in reversed(vias):
        later = passed_with[index + 1]
        if later > index and _repeats(places[index], places[later], distance):
            passed_with[index] = later
    return passed_with


def _repeats(stop: Stop, other: Stop, distance: float) -> bool:
    """Whether a robot at `other` is as good as at `stop`."""
    if math.dist(stop[:2], other[:2]) > distance:
        return False
    if len(stop) == 2:
        return True
    return len(other) == 3 and abs(wrap_angle(stop[2] - other[2])) <= min(distance, SAME_HEADING)
