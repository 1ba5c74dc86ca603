"""From a start that is too close to something, to where the disc fits. In grid coordinates."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import Disc
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.legs.disc.smoothing import corners_of, shortcut
from astar_planner.legs.endpoints import (
    ANY_REGION,
    LINK_REACH,
    Endpoint,
    attach,
    cell_of,
    cells_near,
    centre,
)
from astar_planner.legs.escape_rule import FELT, LONGEST_DETOUR, EscapeRule, lift
from astar_planner.legs.polylines import length_of
from astar_planner.legs.world import World
from astar_planner.model.arrays import GridPoints
from astar_planner.model.geometry import Point
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import Flood, flood_space
from astar_planner.search.grid import GridSearch
from astar_planner.settings import Settings

NEAR_TIE = 1.5  # cells; two ways out that differ by less are as good as each other
FIRST_REACH = 64  # cells; it doubles, so that the work follows the area's size and not the map's


class Escape(NamedTuple):
    corners: GridPoints  # the start twice, if it needs none
    end: Endpoint


def escape_from(world: World, point: Point, towards: int, deadline: Deadline) -> Escape | None:
    """None if the robot is stuck. `towards` is the region that it should end in, if it can."""
    costmap = world.costmap
    cell = cell_of(point)
    radius = costmap.checker.radius
    if costmap.holds(cell, FELT):
        return None
    if costmap.holds(cell, cells.KEEPOUT):
        return _leave_area(world, point, towards, deadline)
    reach = world.settings.start_tolerance / costmap.resolution
    if Disc(radius).clearance(costmap.codes, cells.KEEPOUT, np.array([point]), radius) >= radius:
        return _leave_margin(costmap, world.settings, point, reach, towards, deadline)
    reach = max(reach, 2 * radius + LINK_REACH)
    straight = _leave_margin(costmap, world.settings, point, reach, towards, deadline)
    if straight or costmap.holds(cell, cells.UNKNOWN):
        return straight
    return _leave_area(world, point, towards, deadline)


def _leave_margin(
    costmap: Costmap,
    settings: Settings,
    point: Point,
    reach: float,
    towards: int,
    deadline: Deadline,
) -> Escape | None:
    """The shortest straight escape.

    Region `towards` wins only a near tie, or against a mere pocket: otherwise a robot in front of
    a gap that is too narrow would be sent through it.
    """

    def nearest(region: int, within: float) -> Endpoint | None:
        clear = attach(costmap, point, region, deadline, max(within, LINK_REACH))
        return clear or next(_exits(costmap, settings, point, within, region, deadline), None)

    end = nearest(ANY_REGION, reach)
    if end and towards not in (ANY_REGION, end.region):
        is_pocket = costmap.regions.size_of(end.region) < math.pi * costmap.checker.radius**2
        if not is_pocket and end.point != point:
            reach = min(reach, math.dist(point, end.point) + NEAR_TIE)
        end = nearest(towards, reach) or end
    return Escape(np.array([point, end.point]), end) if end else None


def _exits(
    costmap: Costmap,
    settings: Settings,
    point: Point,
    reach: float,
    region: int,
    deadline: Deadline,
) -> Iterator[Endpoint]:
    rule = _rule_at(costmap, settings, point, reach, deadline)

    def is_permitted(end: Point) -> bool:
        return rule.permits(np.array([(*point, 0.0), (*end, 0.0)]))

    for _, cell in cells_near(costmap, point, reach, region, deadline):
        if is_permitted(centre(cell)):
            yield Endpoint(centre(cell), cell, costmap.region_at(cell))
    # Midway between two walls only a line exactly along them will do, and it may miss every centre.
    rows, cols = costmap.shape
    for gap in np.arange(min(reach, math.hypot(rows, cols)), 0, -1.0)[::-1].tolist():
        deadline.check()
        for dx, dy in ((gap, 0), (0, gap), (-gap, 0), (0, -gap)):
            end = point[0] + dx, point[1] + dy
            is_on_map = 0 <= end[0] < cols and 0 <= end[1] < rows
            if is_on_map and is_permitted(end):
                yield from filter(None, [attach(costmap, end, region, deadline)])


def _rule_at(
    costmap: Costmap, settings: Settings, point: Point, reach: float, deadline: Deadline
) -> EscapeRule:
    return EscapeRule(costmap, settings.for_disc(), (*point, 0.0), reach, deadline)


def _leave_area(world: World, point: Point, towards: int, deadline: Deadline) -> Escape | None:
    """By the shortest way over the grid, or to region `towards` if that is not much further."""
    nearest = _shortest(world, point, ANY_REGION, math.inf, deadline)
    if nearest is None or towards in (ANY_REGION, nearest.end.region):
        return nearest
    length = length_of(nearest.corners)
    has_only_grazed = length <= 2 * world.costmap.checker.radius + 1
    longest = length + NEAR_TIE if has_only_grazed else LONGEST_DETOUR * length
    return _shortest(world, point, towards, longest, deadline) or nearest


def _shortest(
    world: World, point: Point, region: int, longest: float, deadline: Deadline
) -> Escape | None:
    costmap = world.costmap
    reach = min(FIRST_REACH, longest)
    while True:
        rule = _rule_at(costmap, world.settings, point, reach, deadline)
        if rule.window == Window.whole(costmap.shape):
            reach = longest
        way = _way_within(world, rule, point, region, deadline)
        if way is not None and length_of(way) <= reach:
            cell = cell_of(way[-1])
            return Escape(way, Endpoint(centre(cell), cell, costmap.region_at(cell)))
        if reach >= longest:
            return None
        reach = min(2 * reach, longest)


def _way_within(
    world: World, rule: EscapeRule, start: Point, region: int, deadline: Deadline
) -> GridPoints | None:
    window = rule.window
    point = start[0] - window.left, start[1] - window.top
    settings = replace(world.settings.for_disc(), cost_travel_multiplier=0, inflation_radius=0)
    codes = rule.codes.copy()
    if not rule.is_in_keepout:  # it is caught beside one, so the base may go along its edge
        for part in rule.nearby_parts(cells.KEEPOUT):
            lift(codes, part, cells.KEEPOUT)
            codes[part] |= cells.INSCRIBED
    costmap = Costmap(codes, world.grid.resolution, settings, deadline.check)

    tolerance = settings.start_tolerance / world.grid.resolution
    escape = _leave_margin(costmap, settings, point, tolerance, ANY_REGION, deadline)
    if escape is None:
        return None
    is_exit = world.costmap.flags[window.bordered_cells] & cells.BLOCKED == 0
    is_exit &= costmap.regions.image() == escape.end.region
    deadline.check()
    rows, cols = np.nonzero(is_exit)
    exits = costmap.node(rows, cols)
    if region != ANY_REGION:
        nodes = world.costmap.node(rows + window.top, cols + window.left)
        exits = exits[world.costmap.regions.of_each(nodes) == region]
    if not len(exits):
        return None

    space = flood_space(costmap.weights, settings, (cells.STRAIGHT, cells.DIAGONAL))
    source = np.array([costmap.node(*escape.end.cell)])
    costs = Flood(costmap.weights.size, np.int32).run(space, source, deadline)  # as tables flood
    row, col = divmod(exits.item(costs[exits].argmin()), costmap.stride)
    search = GridSearch(costmap, settings)
    way = search.shortest_path(escape.end.cell, (row - 1, col - 1), deadline).cells
    corners = corners_of(escape.end.point, way, centre(way[-1]))
    if settings.is_any_angle:
        corners = shortcut(costmap.lenient_checker, corners, deadline)
    return np.vstack([point, corners]) + rule.corner[:2]
