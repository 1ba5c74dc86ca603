"""Which way out a start needs, if any. In grid coordinates."""

import numpy as np

from astar_planner.costmap.costmap import NOT_TOUCHING
from astar_planner.kernels.cells import UNKNOWN
from astar_planner.model.geometry import Point
from astar_planner.model.window import Window
from astar_planner.planning.endpoints import LINK_REACH, cell_of
from astar_planner.planning.margin_escape import Departure, leave_margin
from astar_planner.planning.validity import wall_clearance
from astar_planner.planning.world import World
from astar_planner.planning.zone_escape import leave_zone
from astar_planner.search.deadline import Deadline


def depart(world: World, point: Point, towards: int, deadline: Deadline) -> Departure | None:
    """None if the robot is stuck. `towards` is the region that it should end in, if it can."""
    costmap, zones, cell = world.costmap, world.layers.zones, cell_of(point)
    reach, radius = world.settings.start_tolerance / costmap.resolution, costmap.checker.radius
    if world.is_wall(cell):
        return None
    if (
        zones is None
        or not zones[Window.around(np.array([point]), radius, zones.shape).cells].any()
    ):
        return leave_margin(costmap, point, reach, towards, deadline)
    if zones[cell]:
        return leave_zone(world, point, towards, deadline)

    def room_on_the_way_to(end: Point) -> float:
        return wall_clearance(world, np.array([point, end]), world.settings.robot_radius)

    # Being close to a zone is no licence to come as close to a wall.
    least = min(room_on_the_way_to(point), world.settings.robot_radius)
    least -= NOT_TOUCHING * costmap.resolution
    reach = max(reach, 2 * radius + LINK_REACH)
    straight = leave_margin(
        costmap, point, reach, towards, deadline, lambda end: room_on_the_way_to(end) >= least
    )
    if straight or costmap.flags_at(cell) & UNKNOWN:
        return straight
    return leave_zone(world, point, towards, deadline)
