"""From a start that is too close to something, to poses that are clear. In grid coordinates."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import Body, Disc, body_of
from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels import cells
from astar_planner.kernels.collision.line_of_sight import NO_RULES, polyline_cost
from astar_planner.kernels.poses.space import Lattice
from astar_planner.legs.escape_rule import LONGEST_DETOUR, EscapeRule
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.smoothing import poses_along, poses_of_arc
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.motion.model import gears_of
from astar_planner.search.poses.lattice import HEADINGS
from astar_planner.search.poses.search import PoseSearch
from astar_planner.search.poses.tree import Roots, poses_of

ESCAPE_COST = 5.0  # times that of the same stretch in the clear; more leaves sooner, less directly
MOST_ESCAPES = 24  # more give the search more headings to go on from, and take longer to check
EFFORT = 4000  # poses, before a search for escapes gives up
FINER = 4  # than the usual motions, for a start with little room
HELD = 0.3  # radians; a robot that cannot turn by this much is held by what it is beside
# Steering off a wall.
STRIDES_PER_BODY = 8  # shorter strides gain room sooner, and take more checks
MOST_BODY_LENGTHS = 5  # enough to get from 2 mm to the usual padding
CURVATURES = np.append(0, np.geomspace(1e-4, 1, 31))  # as shares of the usual one


class Escape(NamedTuple):
    poses: GridPoses
    cost: float


class Escapes(NamedTuple):
    """Several, since the shortest may end where the robot cannot go on."""

    ways: Sequence[GridPoses]
    ends: Roots

    @classmethod
    def none_from(cls, start: Pose) -> "Escapes":
        return cls([np.array([start])], Roots.at(np.array([start])))

    @classmethod
    def of(cls, found: list[Escape]) -> "Escapes":
        found = sorted(found, key=lambda escape: escape.cost)
        ends = np.array([escape.poses[-1] for escape in found])
        costs = ESCAPE_COST * np.array([escape.cost for escape in found])
        return cls([escape.poses for escape in found], Roots(ends, costs))


def escapes_from(query: Query, start: Pose) -> Iterator[Escapes]:
    """Ask for more only if the robot is shut in after the first. None at all if it is stuck."""
    world = query.world
    search = world.pose_search
    fits = search.fitting(np.array([start]))[0]
    if fits:
        yield Escapes.none_from(start)
        if not _is_held(search):
            return

    tolerance = world.settings.start_tolerance / world.grid.resolution
    body_length = 2 * max(search.checker.body.box[2:])
    reach = tolerance + body_length  # all of the body may have to pass what it is beside
    turning_circle = math.tau * search.checker.rules.easy_radius
    widest = reach + max(MOST_BODY_LENGTHS * body_length, turning_circle)
    rule = EscapeRule(world.costmap, world.settings, start, widest, query.deadline)
    if rule.is_stuck or not (tolerance or rule.is_in_keepout):
        return
    searched_reach = reach
    if rule.is_in_keepout and rule.near_side is None:
        rule = EscapeRule(world.costmap, world.settings, start, math.inf, query.deadline)
        searched_reach = math.inf
    elif rule.is_in_keepout:
        searched_reach += turning_circle
    found = [] if fits else _searched(query, rule, [Escape(np.array([start]), 0.0)], searched_reach)
    if found:
        yield Escapes.of(found)
        if not _is_held(search):
            return

    steered = _steered_off(query, rule, start, reach)
    found = [escape for escape in steered if _is_way_out(query, rule, escape, fits)]
    if steered and not found and rule.is_in_keepout:  # it is off the wall, but still in the area
        found = _searched(query, rule, steered, searched_reach)
    if found:
        yield Escapes.of(found)


def _is_way_out(query: Query, rule: EscapeRule, escape: Escape, start_fits: bool) -> bool:
    """A robot that fits where it starts has no excuse for going the wrong way."""
    search = query.world.pose_search
    if start_fits and polyline_cost(search.checker.base, escape.poses) == math.inf:
        return False
    return search.fitting(escape.poses[-1:])[0] and rule.is_on_near_side(escape.poses[-1])


def _is_held(search: PoseSearch) -> bool:
    """After a search that was shut in at its start."""
    yaws = search.trees[0].nodes["yaw"][1:]
    return bool(np.ptp(yaws) <= HELD)


def _searched(query: Query, rule: EscapeRule, begun: list[Escape], reach: float) -> list[Escape]:
    """On from some that are `begun`, by the usual motions, without what the rule lifts."""
    world = query.world
    costmap = Costmap(rule.codes, world.grid.resolution, world.settings, query.deadline.check)
    local = PoseSearch(costmap, world.settings, NO_RULES)
    local.checker = local.checker._replace(
        margin=rule.least_gap, base=local.checker.base._replace(forbidden=0)
    )
    usual = local.lattice
    fine = usual._replace(
        side=usual.side / FINER, headings=min(usual.headings * FINER, HEADINGS[-1])
    )
    for lattice in (usual, fine) if rule.is_in_keepout else (fine, usual):
        exits = _exits(query, rule, local, lattice, begun, reach)
        if found := list(islice(exits, MOST_ESCAPES)):
            dearest = LONGEST_DETOUR * min(escape.cost for escape in found) + usual.size
            return [escape for escape in found if escape.cost <= dearest]
    return []


def _exits(
    query: Query,
    rule: EscapeRule,
    local: PoseSearch,
    lattice: Lattice,
    begun: list[Escape],
    reach: float,
) -> Iterator[Escape]:
    """Ways that end as soon as they are clear, the cheapest first."""
    tree = local.trees[0]
    clear: set[int] = set()
    effort = EFFORT if reach < math.inf else math.inf
    ends = np.array([escape.poses[-1] for escape in begun]) - rule.corner
    roots = Roots(ends, np.array([escape.cost for escape in begun]))
    for closed in local.flood(lattice, roots, query.deadline):
        fits = query.world.pose_search.fitting(poses_of(tree.nodes[closed]) + rule.corner)
        for node in closed[fits].tolist():
            effort = min(effort, len(tree.nodes) + EFFORT)
            branch = tree.branch(node)
            is_first = clear.isdisjoint(branch)
            clear.add(node)
            length = np.hypot(tree.nodes["length"][branch], tree.nodes["sideways"][branch]).sum()
            if is_first and length <= reach:
                onward = poses_along(local.checker, tree.links(branch, False)) + rule.corner
                way = np.concatenate([begun[branch[-1] - 1].poses, onward[1:]])
                if rule.is_on_near_side(way[-1]) and rule.permits(way):
                    yield Escape(way, tree.nodes["g"].item(node))
        if len(tree.nodes) > effort:
            return


def _steered_off(query: Query, rule: EscapeRule, start: Pose, reach: float) -> list[Escape]:
    """For a long body beside a wall, where even the search's finest turn swings the tail in."""
    rules = query.world.pose_search.model.rules
    found = []
    for gear, side in product(gears_of(query.world.settings), (1, 0, -1)):
        rate = 1.0 if gear > 0 else rules.reverse_penalty
        for way, length in _strides(query, rule, start, gear, side / rules.easy_radius, reach):
            found.append(Escape(way, rate * length))
    return found


def _strides(
    query: Query, rule: EscapeRule, start: Pose, gear: int, full_curvature: float, reach: float
) -> Iterator[tuple[GridPoses, float]]:
    """A way and its length after each stride. Each turns as sharply as the room gained allows."""
    world = query.world
    checker = world.pose_search.checker
    body = body_of(world.settings, world.grid.resolution)
    base = Disc(0)
    roomy = body.margin + checker.comfort
    stride = max(2 * max(checker.body.box[2:]) / STRIDES_PER_BODY, 1.0)

    def arc(pose: Pose, curvature: float) -> GridPoses:
        return poses_of_arc(checker, pose, gear * stride, stride * curvature)

    def room_of(shape: Body, pose: GridPoses) -> float:
        return shape.clearance(world.costmap.codes, cells.INFLATED, pose, body.reach + roomy)

    def sharpest_from(pose: Pose) -> float:
        """One short of the sharpest that is permitted, to leave some gap for tracking error."""
        curvatures = full_curvature * CURVATURES
        count = bisect_left(curvatures, True, key=lambda each: not rule.permits(arc(pose, each)))
        return curvatures.item(max(count - 2, 0))

    way = np.array([start])
    for count in range(1, math.ceil(reach / stride) + MOST_BODY_LENGTHS * STRIDES_PER_BODY):
        query.deadline.check()
        here = tuple(way[-1])
        ahead = arc(here, sharpest_from(here) if full_curvature else 0.0)
        if not rule.permits(ahead):
            return
        # The tail stays close to the wall for a long way, so it is the base that shows progress.
        if count * stride > reach and room_of(base, ahead[-1:]) <= room_of(base, ahead[:1]):
            return
        way = np.concatenate([way, ahead[1:]])
        yield way, count * stride
        if room_of(body, ahead[-1:]) >= roomy:
            return
