"""What the pipelines for round and for shaped robots share."""

from collections.abc import Sequence

from astar_planner.costmap.collision import body_of
from astar_planner.errors import PlanningError
from astar_planner.legs import explanations
from astar_planner.legs.disc.start_escape import rooms_along
from astar_planner.legs.endpoints import cell_of
from astar_planner.legs.query import Query
from astar_planner.model.arrays import Poses
from astar_planner.model.geometry import Point, Stop


def stop_names(stops: Sequence[Stop]) -> list[str]:
    return ["via point"] * (len(stops) - 1) + ["goal"]


def escape_clearances(query: Query, poses: Poses) -> tuple[tuple[float, ...], ...]:
    world, resolution = query.world, query.world.grid.resolution
    body, in_cells, rooms = body_of(world.settings, resolution), world.grid.grid_poses(poses), []
    for index in range(len(poses) - 1):
        query.deadline.check()
        step = rooms_along(world.costmap, body, in_cells[index : index + 2])
        rooms.append(tuple(room * resolution for room in step))
    return tuple(rooms)


def on_map(query: Query, name: str, stop: Stop, error: type[PlanningError]) -> Point:
    grid = query.world.grid
    point = grid.to_grid(stop[0], stop[1])
    if not grid.contains(cell_of(point)):
        raise error(explanations.outside_map(name, (stop[0], stop[1]), grid))
    return point
