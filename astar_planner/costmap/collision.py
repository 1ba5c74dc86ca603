"""How far the robot's body is from obstacles as it moves. In grid coordinates."""

from typing import NamedTuple, Protocol

import numpy as np

from astar_planner.costmap.cost_model import ROUNDING
from astar_planner.costmap.layers import Layers
from astar_planner.costmap.outline import Outline, outline_of
from astar_planner.kernels.collision.distance import polyline_clearance
from astar_planner.kernels.collision.sweep import PolygonChecker, path_clearance
from astar_planner.model.arrays import Array, Codes, GridPoses
from astar_planner.model.window import Window
from astar_planner.settings import Settings

NOT_TOUCHING = 1e-5  # cells; the least clearance, even at radius 0
MOST_CELLS_AT_ONCE = 150_000
NO_FIELD = np.zeros((0, 0), np.int32)


class Body(Protocol):
    """A shape that moves with the robot's base, and that must keep a margin from obstacles."""

    @property
    def margin(self) -> float: ...

    @property
    def reach(self) -> float:
        """From the base to the shape's farthest point."""

    def clearance(self, codes: Codes, kinds: int, poses: GridPoses, limit: float) -> float:
        """The least distance to an obstacle of those `kinds` along the poses, up to `limit`.

        It is 0 only where the shape overlaps an obstacle, not where it touches one.
        """


class Disc(NamedTuple):
    """A point, whose margin is the robot's radius."""

    margin: float
    reach: float = 0.0

    def clearance(self, codes: Codes, kinds: int, poses: GridPoses, limit: float) -> float:
        return polyline_clearance(codes, kinds, np.ascontiguousarray(poses), limit)


class Polygon(NamedTuple):
    outline: Outline
    margin: float

    @property
    def reach(self) -> float:
        return self.outline.reach

    def checker(self, codes: Codes, kinds: int, distances: Array = NO_FIELD) -> PolygonChecker:
        """A distance field, to those kinds or to more, makes it much faster."""
        vertices, discs, _, box, reach, *_ = self.outline
        return PolygonChecker(codes, distances, kinds, vertices, discs, box, reach)

    def clearance(self, codes: Codes, kinds: int, poses: GridPoses, limit: float) -> float:
        return path_clearance(self.checker(codes, kinds), np.ascontiguousarray(poses), limit, 0.0)


def disc_of(settings: Settings, resolution: float) -> Disc:
    return Disc(max(settings.disc_radius / resolution - 2 * ROUNDING, NOT_TOUCHING))


def polygon_of(settings: Settings, resolution: float) -> Polygon:
    """For a round robot too."""
    margin = max(settings.margin / resolution - 2 * ROUNDING, NOT_TOUCHING)
    return Polygon(outline_of(settings, resolution), margin)


def body_of(settings: Settings, resolution: float) -> Body:
    return (polygon_of if settings.footprint else disc_of)(settings, resolution)


def clearance(layers: Layers, body: Body, kinds: int, poses: GridPoses, limit: float) -> float:
    """`Body.clearance` on a map that has no costmap. It reads only the cells beside the poses."""
    reach = body.reach + limit
    window = Window.around(poses, reach, layers.grid.shape)
    if len(poses) > 2 and window.area > max(MOST_CELLS_AT_ONCE, (4 * reach) ** 2):
        middle = len(poses) // 2
        limit = clearance(layers, body, kinds, poses[: middle + 1], limit)
        return limit and clearance(layers, body, kinds, poses[middle:], limit)
    shifted = poses - (window.left, window.top, 0)
    return body.clearance(layers.codes(window), kinds, shifted, limit)
