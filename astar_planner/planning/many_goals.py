"""Costs between many points, by one flood from each start."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    NoPathError,
    PlanningError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.kernels.grid.flood import FloodSpace
from astar_planner.legs import explanations
from astar_planner.legs.disc.escape import escape_from
from astar_planner.legs.disc.planner import fit_near
from astar_planner.legs.endpoints import ANY_REGION, cell_of
from astar_planner.legs.query import Query
from astar_planner.limits import MAX_COST_TABLE_ENTRIES
from astar_planner.model.arrays import Array, Costs, Nodes
from astar_planner.model.geometry import Stop
from astar_planner.model.path import Path
from astar_planner.planning import pipeline
from astar_planner.planning.body_reach import rule_out_unreachable
from astar_planner.planning.itinerary import waypoint_at
from astar_planner.search.cost_table import NOWHERE, Progress, fill_table
from astar_planner.search.flood import UNITS_PER_CELL, Flood, node_count

OFF_THE_MAP = -1  # in place of a region
ROWS_PER_CHECK = 256  # of the deadline


def cost_field(query: Query, start: Stop) -> Costs:
    world = query.world
    space = world.search.flood_space
    flood = Flood(node_count(space))
    units = flood.run(space, np.array(_exits(query, start, set())), query.deadline)
    units = units.reshape(world.costmap.weights.shape)[1:-1, 1:-1]
    field = np.empty(units.shape)
    for row in range(0, len(field), ROWS_PER_CHECK):
        query.deadline.check()
        rows = slice(row, row + ROWS_PER_CHECK)
        metres = units[rows] * (world.grid.resolution / UNITS_PER_CELL)
        field[rows] = np.where(units[rows] == flood.unreached, np.inf, metres)
    return field


def costs(query: Query, starts: list[Stop], goals: list[Stop], progress: Progress) -> Costs:
    if len(starts) * len(goals) > MAX_COST_TABLE_ENTRIES:
        raise ValueError(
            f"{len(starts):,} starts by {len(goals):,} goals is past the limit of "
            f"{MAX_COST_TABLE_ENTRIES:,} costs: ask for them in parts"
        )
    space, metres_per_unit = _pricing(query)
    wanted = _regions_of(query, goals)
    exits = [_exits_or_nowhere(query, start, wanted) for start in starts]
    sources = np.array([*chain.from_iterable(exits)], np.int64)
    regions = query.world.costmap.regions.of_each(sources).tolist()
    targets = {region: _targets(query, goals, region) for region in set(regions)}
    table = np.full((len(sources), len(goals)), np.inf)
    is_symmetric = not (query.lanes or len(space.rules))
    connected = set(regions) - {0}
    if is_symmetric and 0 < len(goals) < len(starts) and len(connected) == 1:  # fewer floods
        rows = table.T
        trips = [(target, sources) for target in targets[connected.pop()].tolist()]
    else:
        rows = table
        trips = [
            (source, targets[at]) for source, at in zip(sources.tolist(), regions, strict=True)
        ]
    fill_table(rows, space, trips, query.deadline, lambda n: progress(n * len(starts) // len(rows)))
    table *= metres_per_unit
    if len(sources) > len(starts):
        table = np.minimum.reduceat(table, np.cumsum([0, *map(len, exits[:-1])]))
    if query.world.settings.footprint:
        rule_out_unreachable(query, starts, goals, table)
    return table


def plan_to_nearest(query: Query, start: Stop, goals: list[Stop]) -> Path:
    if not goals:
        raise ValueError("there must be at least one goal")
    refusals: dict[int, PlanningError] = {}
    # A shaped robot may not fit where its disc does. Goal 0 comes last again, for its reason.
    for index in chain(_nearest_first(query, start, goals), [0]):
        try:
            if index not in refusals:
                return replace(pipeline.plan(query, start, [goals[index]]), goal_index=index)
        except (GoalBlockedError, GoalOutsideMapError, NoPathError) as error:
            refusals[index] = error
    words = f"none of the {len(goals)} goals can be reached. The first: {refusals[0]}"
    raise NoPathError(words, refusals[0].place)


def _nearest_first(query: Query, start: Stop, goals: list[Stop]) -> Iterator[int]:
    """The goals that can be reached. It floods only as far as it is asked to."""
    sources = _exits(query, start, _regions_of(query, goals))
    space, _ = _pricing(query)
    targets = np.array([_targets(query, goals, query.world.costmap.regions.of(s)) for s in sources])
    waiting = np.flatnonzero((targets != NOWHERE).any(axis=0))
    flood = Flood(node_count(space))
    for final_below in flood.spreading(space, np.array(sources), query.deadline):
        ends = targets[:, waiting]
        units = flood.costs[ends].min(axis=0, where=ends != NOWHERE, initial=flood.unreached)
        is_final = units < final_below
        yield from waiting[is_final][units[is_final].argsort(kind="stable")].tolist()
        if not len(waiting := waiting[~is_final]):
            return


def _pricing(query: Query) -> tuple[FloodSpace, float]:
    """What to flood, and what a unit of its costs is worth."""
    world = query.world
    metres_per_unit = world.grid.resolution / UNITS_PER_CELL
    if query.lanes is None:
        return world.search.flood_space, metres_per_unit
    return query.lanes.flood_space(world), metres_per_unit * world.settings.off_lane_weight


def _exits(query: Query, start: Stop, wanted: set[int]) -> list[int]:
    """The start's own node, or where its escape ends: that may depend on the goal's region."""
    world = query.world
    waypoint = waypoint_at(world.grid, "start", start)
    point = waypoint.point
    if world.costmap.region_at(cell := cell_of(point)):
        return [world.costmap.node(*cell)]
    nearest = escape_from(world, point, ANY_REGION, query.deadline)
    if nearest is None:
        raise explanations.stuck(world, waypoint)
    ends = [nearest.end]
    for region in sorted(wanted - {nearest.end.region}):
        escape = escape_from(world, point, region, query.deadline)
        if escape and escape.end.region == region:
            ends.append(escape.end)
    return [world.costmap.node(*end.cell) for end in ends]


def _exits_or_nowhere(query: Query, start: Stop, wanted: set[int]) -> list[int]:
    query.deadline.check()
    try:
        return _exits(query, start, wanted)
    except (StartBlockedError, StartOutsideMapError):
        return [NOWHERE]


def _regions_of(query: Query, goals: list[Stop]) -> set[int]:
    return set(_own_nodes(query, goals)[1].tolist()) - {OFF_THE_MAP, 0}


def _own_nodes(query: Query, goals: list[Stop]) -> tuple[Nodes, Array]:
    """With their regions."""
    grid = query.world.grid
    costmap = query.world.costmap
    query.deadline.check()
    indices = grid.flat_indices(np.reshape([goal[:2] for goal in goals], (-1, 2)))
    nodes = costmap.node(*np.divmod(indices, grid.shape[1]))
    return nodes, np.where(indices < 0, OFF_THE_MAP, costmap.regions.of_each(nodes))


def _targets(query: Query, goals: list[Stop], region: int) -> Nodes:
    """Each goal's own cell if that is unblocked, or else the one that `plan` would move it to."""
    grid = query.world.grid
    costmap = query.world.costmap
    targets = np.full(len(goals), NOWHERE)
    if not (region and goals):
        return targets
    nodes, regions = _own_nodes(query, goals)
    np.copyto(targets, nodes, where=regions == region)
    for index in np.flatnonzero(regions == 0).tolist():
        query.deadline.check()
        if end := fit_near(query, grid.to_grid(*goals[index][:2]), region):
            targets[index] = costmap.node(*end.cell)
    return targets
