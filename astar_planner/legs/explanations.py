"""Why a request cannot be met, and which setting would help."""

from dataclasses import replace
from typing import Any

import numpy as np

from astar_planner.costmap.collision import Disc
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.errors import NoPathError, PlanningError, PlanningTimeoutError
from astar_planner.kernels import cells
from astar_planner.legs.enclosures import is_enclosed
from astar_planner.legs.endpoints import cell_of, centre
from astar_planner.legs.world import World
from astar_planner.model.geometry import Point
from astar_planner.model.grid import Cell, GridMap
from astar_planner.search.deadline import Deadline
from astar_planner.settings import Settings

NO_SHAPE: dict[str, Any] = {"footprint": "", "minimum_turning_radius": 0, "allow_reversing": False}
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
    return f"the {name} ({point[0]:.2f}, {point[1]:.2f})"


def margin_name(settings: Settings) -> str:
    if settings.footprint:
        return f"the footprint with footprint_padding {settings.footprint_padding:g}"
    return f"robot_radius {settings.robot_radius:g}"


def in_leg(error: PlanningError, leg: int, legs: int) -> PlanningError:
    if legs == 1:
        return error
    names = ["the start", *(f"via point {number}" for number in range(1, legs)), "the goal"]
    return type(error)(f"leg {leg} of {legs}, from {names[leg - 1]} to {names[leg]}: {error}")


def outside_map(name: str, point: Point, grid: GridMap) -> str:
    left, right, bottom, top = grid.extent()
    rotated = " (rotated within that box)" if grid.origin[2] else ""
    return (
        f"{describe(name, point)} is outside the map, which spans x {left:.2f} to {right:.2f} and "
        f"y {bottom:.2f} to {top:.2f}{rotated}: choose a point on it"
    )


def blocked(world: World, name: str, point: Point) -> str:
    """For a `point`, in grid coordinates, where the robot does not fit."""
    return f"{describe(name, world.grid.to_world(*point))} is {why_blocked(world, point)}"


def why_blocked(world: World, point: Point) -> str:
    """Completes "the goal is ..."."""
    costmap, cell = world.costmap, cell_of(point)
    if _is_in_furniture(world, cell):
        return "inside an obstacle"
    for kind, words in INSIDE.items():
        if costmap.holds(cell, kind):
            return words
    disc, line = Disc(costmap.checker.radius), np.array([point, centre(cell)])
    near = [
        words
        for kind, words in BESIDE.items()
        if disc.clearance(costmap.codes, kind, line, disc.margin) < disc.margin
    ]
    return f"closer than {margin_name(world.settings)} to {' and '.join(near)}"


def why_stuck(world: World, cell: Cell) -> str:
    if world.costmap.holds(cell, cells.WALL | cells.MARK) or _is_in_furniture(world, cell):
        return "check the robot's localisation"
    if world.costmap.holds(cell, cells.KEEPOUT):
        return "walls leave no way out of it"
    return f"there is no way out within start_tolerance {world.settings.start_tolerance:g}"


def _is_in_furniture(world: World, cell: Cell) -> bool:
    return world.costmap.holds(cell, cells.UNKNOWN) and is_enclosed(world, cell)


def no_path(world: World, start: Cell, goal: Cell, deadline: Deadline) -> NoPathError:
    try:
        return NoPathError(_what_separates(world, start, goal, deadline))
    except PlanningTimeoutError:
        return NoPathError("no way leads to the goal; raise max_planning_time to learn why")


def _what_separates(world: World, start: Cell, goal: Cell, deadline: Deadline) -> str:
    """Finds the first rule whose lifting would connect two unblocked cells."""
    grid, settings = world.grid, world.settings
    round_robot = replace(settings, **NO_SHAPE, robot_radius=settings.disc_radius)

    def connected(*, inscribed: bool = True, **lifted: Any) -> bool:
        """On the map alone. What that takes is kept for as long as the map stays."""
        key = inscribed, *lifted.items()
        if key not in world.relaxed_regions:
            relaxed = replace(round_robot, inflation_radius=0, **lifted)
            codes = Layers(grid, relaxed).codes()
            if not inscribed:
                codes[codes == cells.INSCRIBED] = 0
            costmap = Costmap(codes, grid.resolution, relaxed, deadline.check)
            world.relaxed_regions[key] = costmap.regions
        regions = world.relaxed_regions[key]
        return regions.of(world.costmap.node(*start)) == regions.of(world.costmap.node(*goal))

    overlays = ["keepout zones (keepout_mask)"] * (world.layers.keepout is not None)
    overlays += ["obstacles that the scan saw"] * bool(len(world.layers.marks))
    if overlays and connected():
        return f"every way to the goal is closed by {' or '.join(overlays)}"
    if not connected(inscribed=False, robot_radius=0, allow_unknown=True):
        return "walls separate the goal from the start: choose another goal"
    if connected(allow_unknown=True):
        return "the goal is reachable only through unknown space (allow_unknown), or close by it"
    narrow = f"every way is too narrow for {margin_name(settings)}"
    if settings.map_is_costmap and not connected(robot_radius=0, allow_unknown=True):
        narrow = "every way is too narrow for the costmap's own margin (its cells of 99)"
    if connected(inscribed=False, robot_radius=0):
        return narrow
    return f"{narrow}, and leads through unknown space (allow_unknown)"
