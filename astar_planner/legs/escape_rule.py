"""What any robot may touch while it leaves a start that is too tight. In grid coordinates.

- The keepout and unknown areas that the body is in are lifted, and no others.
- An area that the body has only grazed is left on the near side.
- A polygon keeps half of its gap to each obstacle that is too close, since it cannot steer away
  without swinging one end in. A disc can, so it gets no closer to any kind of obstacle.
- A cell of a wall or a scan mark that the outline passes through gets no deeper into the body.
- Everything else keeps the whole margin.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import NOT_TOUCHING, Disc, body_of
from astar_planner.costmap.components import ConnectedComponents
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.outline import outline_of
from astar_planner.footprint import depths
from astar_planner.kernels import cells
from astar_planner.kernels.collision.distance import HALF_DIAGONAL
from astar_planner.legs.endpoints import ANY_REGION, cells_near, centre
from astar_planner.model.arrays import Array, Codes, GridPoses
from astar_planner.model.geometry import Point, Pose, compose
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.settings import Settings

KINDS = cells.WALL, cells.MARK, cells.UNKNOWN, cells.KEEPOUT
FELT = cells.WALL | cells.MARK
LONGEST_DETOUR = 2.0  # times the shortest escape; more finds more goals, across more of the area
LEAST_PLAY = 0.05  # cells beyond the margin; with less, steering off a wall would take too long
SAMPLES_PER_STEP = 4


class CloseObstacle(NamedTuple):
    codes: Codes  # of the window, with this obstacle alone
    least_gap: float


class EscapeRule:
    """For escapes that stay within `reach` of the start.

    `codes` are those of the `window` round it, without the areas and cells that are lifted.
    """

    def __init__(
        self, costmap: Costmap, settings: Settings, start: Pose, reach: float, deadline: Deadline
    ) -> None:
        self._costmap = costmap
        self._deadline = deadline
        self._body = body_of(settings, costmap.resolution)
        self._outline = outline_of(settings, costmap.resolution)
        self._is_polygon = bool(settings.footprint)
        self._middle = self._middle_at(start)

        # A window's outermost cells cannot see the walls beyond it.
        span = min(reach, sum(costmap.shape)) + self._body.reach + costmap.model.reach + 1
        self.window = Window.around(np.array([start]), span, costmap.shape)
        top, bottom, left, right = self.window
        self.corner = np.array([left, top, 0.0])
        self.codes = costmap.codes[top : bottom + 2, left : right + 2].copy()
        self._start = np.array([start]) - self.corner

        self._touched = self._lift_touched_cells()
        self.is_stuck = not self._gap_to(self.codes, FELT)
        self.is_in_keepout = self._overlaps(self.codes, cells.KEEPOUT)
        self._wide_areas = np.zeros_like(self.codes)
        self._lift_areas(cells.KEEPOUT, span)
        tolerance = settings.start_tolerance / costmap.resolution
        self._lift_areas(cells.UNKNOWN, tolerance + 3 * self._body.reach + self._body.margin)

    @property
    def least_gap(self) -> float:
        """That the body must keep to anything."""
        return min(obstacle.least_gap for obstacle in self._obstacles)

    def permits(self, way: GridPoses) -> bool:
        poses = way - self.corner
        for codes, least_gap in self._obstacles:
            if self._body.clearance(codes, cells.INFLATED, poses, least_gap) < least_gap:
                return False
        return self._presses_no_harder(poses)

    def is_on_near_side(self, end: Pose) -> bool:
        if self.near_side is None:
            return True
        line = np.array([self.near_side, self._middle_at(end)]) - self.corner[:2]
        return Disc(0).clearance(self._wide_areas, cells.INFLATED, line, 1.0) > 0

    @cached_property
    def near_side(self) -> Point | None:
        """The nearest open floor, if the body has only grazed an area."""
        if not self._wide_areas.any():
            return None
        costmap = self._costmap
        reach = math.hypot(*self._outline.box[2:]) + 2 * costmap.checker.radius + 1
        for _, cell in cells_near(costmap, self._middle, reach, ANY_REGION, self._deadline):
            line = np.array([self._middle, centre(cell)])
            if Disc(0).clearance(costmap.codes, FELT, line, 1.0):
                return centre(cell)
        return None

    def nearby_parts(self, kind: int, join_neighbours: bool = False) -> Iterator[Array]:
        """Which cells each connected obstacle of a kind has, for those within reach of the body."""
        is_kind = cells.is_obstacle(self.codes, kind)
        joined = is_kind.copy()
        if join_neighbours:  # a slanting wall's cells may meet only at their corners
            joined[1:] |= is_kind[:-1]
            joined[:, 1:] |= is_kind[:, :-1]
        self._deadline.check()
        is_gap = np.pad(~joined, 1, constant_values=True)
        labels = ConnectedComponents(is_gap.view(np.uint8), 1).image() * is_kind
        nearby = labels[self._cells_within(self._body.reach + self._body.margin + 2)]
        for label in np.unique(nearby[nearby > 0]):
            self._deadline.check()
            yield labels == label

    @cached_property
    def _obstacles(self) -> list[CloseObstacle]:
        """Those that are too close, and then all the others as one."""
        margin = self._body.margin
        too_close = margin + LEAST_PLAY if self._is_polygon else margin
        others = self.codes.copy()
        found = []
        for kind in KINDS:
            if self._gap_to(self.codes, kind) >= too_close:
                continue
            if self._is_polygon:
                parts = list(self.nearby_parts(kind, join_neighbours=True))
            else:
                parts = [cells.is_obstacle(self.codes, kind)]
            for part in parts:
                codes = part * np.uint8(kind)
                gap = self._gap_to(codes, kind)
                if gap < too_close:
                    found.append(CloseObstacle(codes, self._least_gap_from(gap)))
                    lift(others, part, kind)
        return [*found, CloseObstacle(others, margin)]

    def _least_gap_from(self, gap: float) -> float:
        if self._is_polygon:
            return min(gap / 2, self._body.margin)
        return max(gap - NOT_TOUCHING, gap / 2)

    def _lift_areas(self, kind: int, reach: float) -> None:
        """Those that the body is in, as far as `reach` from the start."""
        if not self._overlaps(self.codes, kind):
            return
        under_body = self._cells_within(self._body.reach)
        in_reach = self._cells_within(reach)
        for part in self.nearby_parts(kind):
            codes = part * np.uint8(kind)
            if self._overlaps(codes, kind):
                lift(self.codes[in_reach], part[in_reach], kind)
                # One that lies wholly under the robot has no near side and no far side.
                if np.count_nonzero(part[under_body]) < np.count_nonzero(part):
                    self._wide_areas |= codes

    def _lift_touched_cells(self) -> Array:
        """Whatever is in such a cell may well be outside the body. Returns their centres."""
        if not (self._is_polygon and self._overlaps(self.codes, FELT)):
            return np.empty(0, complex)
        rows, cols = np.nonzero(cells.is_obstacle(self.codes, FELT))
        centres = cols - 0.5 + 1j * (rows - 0.5)
        near = np.flatnonzero(abs(centres - complex(*self._start[0, :2])) < self._body.reach + 1)
        touched = near[abs(self._depths(centres[near], self._start)[0]) <= HALF_DIAGONAL]
        lift(self.codes, (rows[touched], cols[touched]), FELT)
        return centres[touched]

    def _presses_no_harder(self, poses: GridPoses) -> bool:
        if not len(self._touched):
            return True
        places = np.arange(SAMPLES_PER_STEP * (len(poses) - 1) + 1) / SAMPLES_PER_STEP
        samples = np.column_stack([np.interp(places, range(len(poses)), each) for each in poses.T])
        at_first = self._depths(self._touched, self._start)
        return bool((self._depths(self._touched, samples) <= at_first + NOT_TOUCHING).all())

    def _depths(self, points: Array, poses: GridPoses) -> Array:
        """[pose, point]: how far inside the body each point, as x + iy, is."""
        offsets = points - (poses[:, :1] + 1j * poses[:, 1:2])
        from_base = (offsets * np.exp(-1j * poses[:, 2:])).ravel()
        inside = depths(self._outline.vertices, np.column_stack([from_base.real, from_base.imag]))
        return inside.reshape(len(poses), len(points))

    def _cells_within(self, reach: float) -> tuple[slice, slice]:
        return Window.around(self._start + 1, reach, self.codes.shape).cells

    def _gap_to(self, codes: Codes, kinds: int) -> float:
        return self._body.clearance(codes, kinds, self._start, self._body.margin + LEAST_PLAY)

    def _overlaps(self, codes: Codes, kinds: int) -> bool:
        return self._gap_to(codes, kinds) < NOT_TOUCHING

    def _middle_at(self, pose: Pose) -> Point:
        middle_x, middle_y, *_ = self._outline.box
        return compose(pose, (middle_x, middle_y, 0.0))[:2]


def lift(codes: Codes, where: Array | tuple[Array, Array], kinds: int) -> None:
    """Take some kinds of obstacle out of cells that have them."""
    remaining = codes[where] & np.uint8(0xFF ^ kinds ^ cells.OBSTACLE)
    codes[where] = np.where(remaining > cells.OBSTACLE, remaining, 0)
