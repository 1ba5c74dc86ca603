"""Why a request cannot be met, and which setting would help."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.costmap.outline import outline_of
from astar_planner.errors import (
    GoalBlockedError,
    NoPathError,
    PlanningTimeoutError,
    StartBlockedError,
)
from astar_planner.kernels import cells
from astar_planner.legs.barriers import Gap, first_opening, widest_gap
from astar_planner.legs.enclosures import is_enclosed
from astar_planner.legs.endpoints import cell_of, centre
from astar_planner.legs.leg import Waypoint
from astar_planner.legs.query import Query
from astar_planner.legs.world import World
from astar_planner.model.geometry import Point, Pose
from astar_planner.model.grid import Cell, GridMap
from astar_planner.search.deadline import Deadline
from astar_planner.settings import Settings

INSIDE = {
    cells.WALL: "in an occupied cell",
    cells.KEEPOUT: "in a keepout zone",
    cells.UNKNOWN: "in unknown space (allow_unknown)",
    cells.MARK: "in an obstacle that the scan saw",
    cells.INSCRIBED: "in the costmap's inscribed margin",
}
BESIDE = {
    cells.WALL: "an obstacle",
    cells.MARK: "an obstacle that the scan saw",
    cells.KEEPOUT: "a keepout zone",
    cells.UNKNOWN: "unknown space or the map's edge (allow_unknown)",
}


def describe(name: str, point: Point) -> str:
    return f"the {name} {coordinates_of(point)}"


def coordinates_of(point: Point) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"


def margin_name(settings: Settings) -> str:
    if settings.footprint:
        return f"the footprint with footprint_padding {settings.footprint_padding:g}"
    return f"robot_radius {settings.robot_radius:g}"


def outside_map(name: str, point: Point, grid: GridMap) -> str:
    left, right, bottom, top = grid.extent()
    rotated = " (rotated within that box)" if grid.origin[2] else ""
    return (
        f"{describe(name, point)} is outside the map, which spans x {left:.2f} to {right:.2f} and "
        f"y {bottom:.2f} to {top:.2f}{rotated}: choose a point on it"
    )


def stuck(world: World, start: Waypoint) -> StartBlockedError:
    message = f"{_blocked(world, start)}: {_why_stuck(world, start)}"
    return StartBlockedError(message, world.grid.to_world(*start.point))


def no_fit(query: Query, stop: Waypoint) -> GoalBlockedError:
    return GoalBlockedError(
        f"{_blocked(query.world, stop)}, with no clear point within goal_tolerance "
        f"{query.goal_tolerance:g}: move it or raise that",
        query.world.grid.to_world(*stop.point),
    )


def no_approach(world: World, goal: Waypoint) -> GoalBlockedError:
    return GoalBlockedError(
        f"{describe(goal.name, world.grid.to_world(*goal.point))} has no room for a straight "
        f"run-in of approach_distance {world.settings.approach_distance:g}: turn it or lower that",
        world.grid.to_world(*goal.point),
    )


def _blocked(world: World, waypoint: Waypoint) -> str:
    where = describe(waypoint.name, world.grid.to_world(*waypoint.point))
    return f"{where} is {why_blocked(world, waypoint.pose)}"


def why_blocked(world: World, pose: Pose) -> str:
    """Completes "the goal is ...", for a pose in grid coordinates where the robot does not fit."""
    costmap = world.costmap
    x, y, yaw = pose
    cell = cell_of((x, y))
    if _is_in_furniture(world, cell):
        return "inside an obstacle"
    for kind, words in INSIDE.items():
        if costmap.holds(cell, kind):
            return words

    if not world.settings.footprint:
        poses = np.array([(x, y, 0.0), (*centre(cell), 0.0)])
    elif math.isnan(yaw):
        poses = np.array([(x, y, turned) for turned in np.linspace(0, math.tau, 4)])
    else:
        poses = np.array([pose])
    body = body_of(world.settings, costmap.resolution)
    near = [
        words
        for kind, words in BESIDE.items()
        if body.clearance(costmap.codes, kind, poses, body.margin) < body.margin
    ]
    return f"too close to {' and '.join(near) or 'an obstacle'} for {margin_name(world.settings)}"


def _why_stuck(world: World, start: Waypoint) -> str:
    settings = world.settings
    costmap = world.costmap
    cell = cell_of(start.point)
    body = body_of(settings, costmap.resolution)
    is_in_a_wall = not body.clearance(costmap.codes, cells.WALL, np.nan_to_num([start.pose]), 1.0)
    if is_in_a_wall or costmap.holds(cell, cells.MARK) or _is_in_furniture(world, cell):
        return "check the robot's localisation"
    if costmap.holds(cell, cells.KEEPOUT):
        advice = "walls leave no way out of it"
    else:
        advice = f"there is no way out within start_tolerance {settings.start_tolerance:g}"
    if settings.is_shaped and not settings.allow_reversing:
        advice += ", and the robot may not back out (allow_reversing)"
    return advice


def _is_in_furniture(world: World, cell: Cell) -> bool:
    return world.costmap.holds(cell, cells.UNKNOWN) and is_enclosed(world, cell)


def no_path(world: World, start: Cell, goal: Cell, deadline: Deadline) -> NoPathError:
    """For two unblocked cells in different regions."""
    try:
        return _what_separates(world, (start, goal), deadline)
    except PlanningTimeoutError:
        words = "no way leads to the goal; raise max_planning_time to learn why"
        return NoPathError(words, world.grid.centre_of(goal))


def too_narrow(world: World, gap: Gap, more: str = "") -> NoPathError:
    resolution = world.grid.resolution
    place = world.grid.to_world(*gap.middle)
    width = gap.width * resolution
    needed = 2 * passing_radius(world.settings, resolution) * resolution
    words = (
        f"every way is too narrow for {margin_name(world.settings)}: {describe('gap', place)} is "
        f"{width:.2f} m wide, and the robot needs {needed:.2f} m"
    )
    if round(width, 2) >= round(needed, 2):
        words += f" and up to a cell of {resolution:g} m more"
    return NoPathError(words + more, place)


def passing_radius(settings: Settings, resolution: float) -> float:
    """In cells: that of the widest disc in the padded body."""
    return outline_of(settings, resolution).anchor_radius + body_of(settings, resolution).margin


def _what_separates(world: World, ends: tuple[Cell, Cell], deadline: Deadline) -> NoPathError:
    """Finds the first rule whose lifting would connect two cells."""
    grid = world.grid
    settings = world.settings
    start, goal = (world.costmap.node(*cell) for cell in ends)

    def map_alone(*, inscribed: bool = True, **lifted: Any) -> Costmap:
        relaxed = replace(settings.for_disc(), inflation_radius=0, **lifted)
        codes = Layers(grid, relaxed).codes()
        if not inscribed:
            codes[codes == cells.INSCRIBED] = 0
        return Costmap(codes, grid.resolution, relaxed, deadline.check, keeps_distances=True)

    def regions_if(**lifted: Any) -> ConnectedComponents:
        """Kept for as long as the map stays."""
        key = tuple(lifted.items())
        if key not in world.relaxed_regions:
            world.relaxed_regions[key] = map_alone(**lifted).regions
        return world.relaxed_regions[key]

    def connected(**lifted: Any) -> bool:
        return regions_if(**lifted).of(start) == regions_if(**lifted).of(goal)

    def closed(words: str, **lifted: Any) -> NoPathError:
        is_shut = world.costmap.flags & cells.BLOCKED != 0
        may_open = np.pad(regions_if(**lifted).image() != 0, 1)
        cell = first_opening(is_shut, may_open, np.zeros(is_shut.shape, np.int8), ends, deadline)
        place = grid.centre_of(cell or ends[1])
        return NoPathError(f"{words}, at {coordinates_of(place)}", place)

    overlays = _overlays(world.layers)
    if overlays and connected():
        return closed(f"every way to the goal is closed by {' or '.join(overlays)}")
    if not connected(inscribed=False, robot_radius=0, allow_unknown=True):
        place = grid.centre_of(ends[1])
        words = f"walls separate the goal {coordinates_of(place)} from the start: choose another"
        return NoPathError(words, place)
    if connected(allow_unknown=True):
        words = "the goal is reachable only through unknown space (allow_unknown), or close by it"
        return closed(words, allow_unknown=True)
    if settings.map_is_costmap and not connected(robot_radius=0, allow_unknown=True):
        words = "every way is too narrow for the costmap's own margin (its cells of 99)"
        return closed(words, inscribed=False, robot_radius=0, allow_unknown=True)

    is_known = connected(inscribed=False, robot_radius=0)
    radius = passing_radius(settings, grid.resolution)
    allow_unknown = settings.allow_unknown or not is_known
    costmap = map_alone(robot_radius=radius * grid.resolution, allow_unknown=allow_unknown)
    more = "" if is_known else ". The way also leads through unknown space (allow_unknown)"
    if gap := widest_gap(costmap, radius, ends, deadline):
        return too_narrow(world, gap, more)
    words = f"every way is too narrow for {margin_name(settings)}"
    return closed(words, inscribed=False, robot_radius=0, allow_unknown=True)


def _overlays(layers: Layers) -> list[str]:
    """What forbids floor that the map itself leaves open."""
    names = []
    if layers.keepout is not None:
        names.append("keepout zones (keepout_mask)")
    if any(zone.cost >= layers.settings.keepout_threshold for zone in layers.zones or ()):
        names.append("forbidden zones (zones)")
    if len(layers.marks):
        names.append("obstacles that the scan saw")
    return names
