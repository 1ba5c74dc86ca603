"""From a start that is too close to something, to poses that are clear. In grid coordinates."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.kernels import cells
from astar_planner.kernels.collision.line_of_sight import NO_RULES
from astar_planner.kernels.poses.driving import Driver
from astar_planner.kernels.poses.space import Lattice
from astar_planner.legs.disc.start_escape import ESCAPE_KINDS, rooms_along
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.sliding import ROUNDING, slides
from astar_planner.legs.shaped.smoothing import poses_along
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.driver import HEADINGS
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import Roots, poses_of

ESCAPE_COST = 5.0  # of a stretch of the escape, against the same stretch in the clear
MOST_ESCAPES = 24
EFFORT = 4000  # poses, for leaving a margin
FINER = 4  # than the usual motions


Rooms = dict[int, float]  # the start's clearance from each kind of obstacle


class Escapes(NamedTuple):
    """Several, since the shortest may end where the robot cannot go on."""

    ways: Sequence[GridPoses]  # the start alone, if it is clear
    ends: Roots


def escapes_from(query: Query, search: PoseSearch, start: Pose) -> Iterator[Escapes]:
    """Those that the robot can steer, then any slides. None at all if it is stuck."""
    world, at_start = query.world, np.array([start])
    tolerance = world.settings.start_tolerance / world.grid.resolution
    # All of the body may have to pass what it is beside.
    reach = tolerance + 2 * max(search.driver.body.box[2:])
    if search.fitting(at_start)[0]:
        yield Escapes([at_start], Roots.at(at_start))
    elif found := _steered(query, search, start, reach):
        yield _cheapest_first(found)
    if tolerance and (found := list(slides(query, search, start, reach))):
        yield _cheapest_first(found)


def _cheapest_first(found: list[tuple[GridPoses, float]]) -> Escapes:
    ways, costs = zip(*sorted(found, key=lambda each: each[1]), strict=True)
    return Escapes(ways, Roots(np.array([way[-1] for way in ways]), ESCAPE_COST * np.array(costs)))


def _steered(
    query: Query, search: PoseSearch, start: Pose, reach: float
) -> list[tuple[GridPoses, float]]:
    world = query.world
    body = body_of(world.settings, world.grid.resolution)
    rooms = dict(
        zip(ESCAPE_KINDS, rooms_along(world.costmap, body, np.array([start])), strict=True)
    )
    may_move = world.settings.start_tolerance or not rooms[cells.KEEPOUT]
    if not (rooms[cells.WALL] and rooms[cells.MARK] and may_move):
        return []
    reach = reach if rooms[cells.KEEPOUT] else math.inf
    usual = search.lattice
    fine = usual._replace(
        side=usual.side / FINER, headings=min(usual.headings * FINER, HEADINGS[-1])
    )
    for lattice in (fine, usual) if all(rooms.values()) else (usual, fine):
        if found := list(islice(_exits(query, search, lattice, start, rooms, reach), MOST_ESCAPES)):
            return found
    return []


def _exits(
    query: Query, search: PoseSearch, lattice: Lattice, start: Pose, rooms: Rooms, reach: float
) -> Iterator[tuple[GridPoses, float]]:
    """Ways that end as soon as they are clear, with their costs, the cheapest first."""
    world, driver, tree = query.world, _lenient(search.driver, rooms), search.trees[0]
    body = body_of(world.settings, world.grid.resolution)
    least = [max(room - 2 * ROUNDING, room / 2) for room in rooms.values()]
    clear: set[int] = set()
    effort = EFFORT if reach < math.inf else math.inf
    for closed in search.flood(driver, lattice, np.array([start]), query.deadline):
        for node in closed[search.fitting(poses_of(tree.nodes[closed]))].tolist():
            branch = tree.branch(node)
            is_first = clear.isdisjoint(branch)
            clear.add(node)
            if is_first and np.abs(tree.nodes["length"][branch]).sum() <= reach:
                way = poses_along(driver, tree.links(branch, False), query.spacing)
                if all(map(float.__ge__, rooms_along(world.costmap, body, way), least)):
                    yield way, tree.nodes["g"].item(node)
                    effort = min(effort, len(tree.nodes) + EFFORT)
        if len(tree.nodes) > effort:
            return


def _lenient(driver: Driver, rooms: Rooms) -> Driver:
    """One that keeps only the room that it has, and ignores the kinds that it is already in."""
    kinds = int(np.bitwise_or.reduce([kind for kind, room in rooms.items() if room]))
    room = min(room for room in rooms.values() if room)
    body = driver.body._replace(kinds=kinds)
    return driver._replace(
        body=body,
        margin=max(room - ROUNDING, room / 2),
        base=driver.base._replace(forbidden=0, wrong_ways=NO_RULES),
        trusts_probes=False,
    )
