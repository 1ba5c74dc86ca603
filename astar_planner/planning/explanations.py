"""Why a request cannot be met, and which setting would help."""

from functools import cache

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.errors import NoPathError, PlanningTimeoutError
from astar_planner.kernels import cells
from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.geometry import Point
from astar_planner.model.grid import Cell, GridMap
from astar_planner.planning.world import World
from astar_planner.search.deadline import Deadline


def describe(name: str, point: Point) -> str:
    return f"the {name} ({point[0]:.2f}, {point[1]:.2f})"


def outside_map(name: str, point: Point, grid: GridMap) -> str:
    left, right, bottom, top = grid.extent()
    rotated = " (rotated within that box)" if grid.origin[2] else ""
    return (
        f"{describe(name, point)} is outside the map, which spans x {left:.2f} to {right:.2f} and "
        f"y {bottom:.2f} to {top:.2f}{rotated}: choose a point on it"
    )


def why_blocked(world: World, cell: Cell) -> str:
    """Completes "the goal is ...", for a place where the robot does not fit."""
    flags, layers = world.costmap.flags_at(cell), world.layers
    if flags & cells.OCCUPIED:
        if world.grid.occupancy[cell] >= world.costmap.model.threshold:
            return "in an occupied cell"
        if layers.zones is not None and layers.zones[cell]:
            return "in a keepout zone"
        return "in an obstacle that the scan saw"
    if flags & cells.UNKNOWN:
        return "in unknown space (allow_unknown)"
    if flags & cells.INSCRIBED:
        return "in the costmap's inscribed margin"
    return f"closer to an obstacle than robot_radius {world.settings.robot_radius:g}"


def why_stuck(world: World, cell: Cell) -> str:
    if world.is_wall(cell):
        return "check the robot's localisation"
    if world.layers.zones is not None and world.layers.zones[cell]:
        return "walls leave no way out of it"
    return f"there is no way out within start_tolerance {world.settings.start_tolerance:g}"


def no_path(world: World, start: Cell, goal: Cell, deadline: Deadline) -> NoPathError:
    try:
        return NoPathError(_what_separates(world, start, goal, deadline))
    except PlanningTimeoutError:
        return NoPathError("no way leads to the goal; raise max_planning_time to learn why")


def _what_separates(world: World, start: Cell, goal: Cell, deadline: Deadline) -> str:
    """Finds the first rule whose lifting would connect two unblocked cells."""
    costmap, layers = world.costmap, world.layers
    overlays = ["keepout zones (keepout_mask)"] * (layers.zones is not None)
    overlays += ["obstacles that the scan saw"] * bool(len(layers.marks))

    @cache
    def flags_of_the_map_alone() -> Array:
        if not overlays:
            return costmap.flags
        return Costmap(world.grid.occupancy.copy(), costmap.resolution, world.settings).flags

    def connected(forbidden: int) -> bool:
        if forbidden not in world.relaxed_regions:
            deadline.check()
            world.relaxed_regions[forbidden] = ConnectedComponents(
                flags_of_the_map_alone(), forbidden
            )
        regions = world.relaxed_regions[forbidden]
        return regions.of(costmap.node(*start)) == regions.of(costmap.node(*goal))

    if overlays and connected(cells.BLOCKED):
        return f"every way to the goal is closed by {' or '.join(overlays)}"
    if not connected(cells.OCCUPIED):
        return "walls separate the goal from the start: choose another goal"
    if connected(cells.BLOCKED & ~cells.UNKNOWN):
        return "the goal is reachable only through unknown space (allow_unknown)"
    narrow = f"every way is too narrow for robot_radius {world.settings.robot_radius:g}"
    if world.settings.map_is_costmap and not connected(cells.OCCUPIED | cells.INSCRIBED):
        narrow = "every way is too narrow for the costmap's own margin (its cells of 99)"
    if connected(cells.OCCUPIED | cells.UNKNOWN):
        return narrow
    return f"{narrow}, and leads through unknown space (allow_unknown)"
