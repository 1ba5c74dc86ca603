"""From a start that is too close to something, to poses that are clear. In grid coordinates."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.kernels import cells
from astar_planner.kernels.driving import Driver
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.planning.link_smoothing import poses_along
from astar_planner.planning.query import Query
from astar_planner.planning.start_escape import ESCAPE_KINDS, rooms_along
from astar_planner.search.poses import PoseSearch
from astar_planner.search.tree import Roots

ROUNDING = 1e-6  # cells
ESCAPE_COST = 5.0  # of a stretch of the escape, against the same stretch in the clear
MOST_ESCAPES = 24
EFFORT = 4000  # poses, for leaving a margin
FINER = 4  # than the usual motions


class Escapes(NamedTuple):
    """Several, since the shortest may end where the robot cannot go on."""

    ways: list[GridPoses]  # the start alone, if it is clear
    ends: Roots


def escapes_from(query: Query, search: PoseSearch, start: Pose) -> Escapes | None:
    world, at_start = query.world, np.array([start])
    if search.fitting(at_start)[0]:
        return Escapes([at_start], Roots.at(at_start))
    resolution = world.grid.resolution
    body, tolerance = body_of(world.settings, resolution), world.settings.start_tolerance
    rooms = dict(zip(ESCAPE_KINDS, rooms_along(world.costmap, body, at_start), strict=True))
    in_zone = not rooms[cells.KEEPOUT]
    if not (rooms[cells.WALL] and rooms[cells.MARK] and (tolerance or in_zone)):
        return None
    least = [max(room - 2 * ROUNDING, room / 2) for room in rooms.values()]
    # All of the body may have to pass what it is beside.
    reach = math.inf if in_zone else tolerance / resolution + 2 * max(search.driver.body.box[2:])
    driver, lattice, tree = _lenient(search.driver, rooms), search.lattice, search.trees[0]
    if not in_zone:
        lattice = lattice._replace(
            side=lattice.side / FINER, headings=min(lattice.headings * FINER, 512)
        )

    ways, costs, clear, effort = [], [], set(), math.inf if in_zone else EFFORT
    for closed in search.flood(driver, lattice, at_start, query.deadline):
        records = tree.nodes[closed]
        poses = np.column_stack([records["x"], records["y"], records["yaw"]])
        for node in closed[search.fitting(poses)].tolist():
            branch = tree.branch(node)
            is_first = clear.isdisjoint(branch)
            clear.add(node)
            if (
                is_first
                and len(ways) < MOST_ESCAPES
                and np.abs(tree.nodes["length"][branch]).sum() <= reach
            ):
                way = poses_along(driver, tree.links(branch, False), query.spacing)
                if all(map(float.__ge__, rooms_along(world.costmap, body, way), least)):
                    ways.append(way)
                    costs.append(ESCAPE_COST * tree.nodes["g"][node])
                    effort = min(effort, len(tree.nodes) + EFFORT)
        if len(tree.nodes) > effort or len(ways) == MOST_ESCAPES:
            break
    return (
        Escapes(ways, Roots(np.array([way[-1] for way in ways]), np.array(costs))) if ways else None
    )


def _lenient(driver: Driver, rooms: dict[int, float]) -> Driver:
    """One that keeps only the room that it has, and ignores the kinds that it is already in."""
    kinds = int(np.bitwise_or.reduce([kind for kind, room in rooms.items() if room]))
    room = min(room for room in rooms.values() if room)
    body = driver.body._replace(kinds=kinds)
    return driver._replace(
        body=body,
        margin=max(room - ROUNDING, room / 2),
        avoids_inscribed=False,
        trusts_probes=False,
    )
