"""Straight ways off an obstacle that the body is too close to turn away from. In grid coordinates.

Any turn away from a wall swings one end of the body towards it. These ways keep the heading, and
may drift aside by less than a step is allowed to slip.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.costmap.outline import COMFORT, outline_of
from astar_planner.footprint import depths
from astar_planner.kernels import cells
from astar_planner.kernels.collision.distance import HALF_DIAGONAL
from astar_planner.legs.disc.start_escape import ESCAPE_KINDS
from astar_planner.legs.query import Query
from astar_planner.model.arrays import Array, Codes, GridPoses
from astar_planner.model.geometry import Pose
from astar_planner.search.poses.search import PoseSearch

ROUNDING = 1e-6  # cells
DRIFTS = (0.0, 0.07, -0.07)  # radians
STOPS = 8  # along each way, since the first that is clear may leave no room to turn
FELT = cells.WALL | cells.MARK


def slides(
    query: Query, search: PoseSearch, start: Pose, reach: float
) -> Iterator[tuple[GridPoses, float]]:
    """Ways that are clear within `reach` and gain room, with what they would cost on open floor."""
    world, steering = query.world, search.driver.steering
    body, at_start = body_of(world.settings, world.grid.resolution), np.array([start])
    roomy = body.margin + COMFORT / world.grid.resolution
    room = body.clearance(world.costmap.codes, cells.INFLATED, at_start, roomy)
    reach = min(reach, math.hypot(*world.grid.shape))
    span = math.ceil(2 * reach + body.reach + body.margin) + 2
    left, top = (max(int(each) - span, 0) for each in start[:2])
    codes = world.costmap.codes[top : top + 2 * span + 2, left : left + 2 * span + 2].copy()
    corner, vertices = (left, top, 0), outline_of(world.settings, world.grid.resolution).vertices
    touched = np.empty((0, 2))
    if not body.clearance(codes, FELT, at_start - corner, 1.0):
        touched = _lift_touched(codes, vertices, (at_start - corner)[0])
    rooms = [body.clearance(codes, kind, at_start - corner, body.margin) for kind in ESCAPE_KINDS]
    if not (rooms[0] and rooms[1] and room < roomy):
        return

    def gets_no_closer(way: GridPoses, direction: float) -> bool:
        ends = way[[0, -1]] - corner
        return _presses_no_harder(vertices, touched, direction, math.dist(*ends[:, :2])) and all(
            body.clearance(codes, kind, ends, body.margin) >= max(each - ROUNDING, each / 2)
            for kind, each in zip(ESCAPE_KINDS, rooms, strict=True)
        )

    step = min(query.spacing, 1.0) * (1 - ROUNDING)
    lengths = np.arange(0, 2 * reach, step)
    gears = [(0.0, 1.0), (math.pi, steering.reverse_penalty)][: 1 + world.settings.allow_reversing]
    for (backwards, rate), drift in product(gears, DRIFTS):
        query.deadline.check()
        course = start[2] + backwards + drift
        line = at_start + np.outer(lengths, (math.cos(course), math.sin(course), 0))
        fits = search.fitting(line)
        first = int(fits.argmax())
        if not fits[first] or lengths[first] > reach:
            continue
        for end in np.unique(np.linspace(first, first + len(line) // 2 - 1, STOPS).astype(int)):
            way = line[: end + 1]
            if not (fits[first : end + 1].all() and gets_no_closer(way, backwards + drift)):
                break
            gain = body.clearance(world.costmap.codes, cells.INFLATED, way[-1:], roomy) - room
            if gain > ROUNDING:
                yield way, rate * lengths.item(end)


def _lift_touched(codes: Codes, vertices: Array, pose: Array) -> Array:
    """Clears the cells that the outline may pass through. Returns their centres, from the base."""
    if len(vertices) == 1:
        return np.empty((0, 2))
    rows, cols = np.nonzero(codes & FELT)
    centres = (cols - 0.5 - pose[0] + 1j * (rows - 0.5 - pose[1])) * np.exp(-1j * pose[2])
    points = np.column_stack([centres.real, centres.imag])
    near = np.flatnonzero(abs(centres) < np.hypot(*vertices.T).max() + 1)
    near = near[abs(depths(vertices, points[near])) <= HALF_DIAGONAL]
    codes[rows[near], cols[near]] &= ~codes.dtype.type(FELT)
    return points[near]


def _presses_no_harder(vertices: Array, points: Array, direction: float, length: float) -> bool:
    """Whether none of the points gets deeper into the body as it moves."""
    moves = np.outer(np.arange(0, length, 0.5), (math.cos(direction), math.sin(direction)))
    return all(
        depths(vertices, point - moves).max(initial=-np.inf) <= depth + ROUNDING
        for point, depth in zip(
            points, depths(vertices, points) if len(points) else (), strict=True
        )
    )
