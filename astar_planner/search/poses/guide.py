"""The searches over blocks that guide the two trees of a search over poses."""

import math

import numpy as np

from astar_planner.costmap.outline import Outline
from astar_planner.kernels.collision.distance import HALF_DIAGONAL
from astar_planner.kernels.poses.block_space import GATE, BlockSpace, Guide, block_at, guided_cost
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.model.arrays import GridPoses
from astar_planner.model.geometry import Point
from astar_planner.search.deadline import Deadline
from astar_planner.search.engine import GO_ON, SearchEngine

BUCKETS_PER_BLOCK = 32  # more sort less in the heap, and skip more empty buckets


class Guides:
    def __init__(self, checker: MotionChecker, outline: Outline) -> None:
        radius = outline.anchor_radius + checker.margin
        side = max(round(radius), 1)  # no wall, with the disc's margins, fits within a block
        rows, cols = (math.ceil((count - 2) / side) + 2 for count in checker.weights.shape)
        least_field = max(radius - HALF_DIAGONAL, 0.25)
        gates = np.zeros((rows * cols, 2), GATE)
        self._space = BlockSpace(checker, side, cols, gates, least_field, radius, False)
        self._anchor = outline.anchor
        self._engines = [
            SearchEngine(len(gates), np.uint8, 8, BUCKETS_PER_BLOCK / side) for _ in "01"
        ]
        self._room = 16 * (rows + cols)

    def forget(self) -> None:
        """After a change to the costmap."""
        self._space = self._space._replace(gates=np.zeros(self._space.gates.shape, GATE))

    def begin(
        self, end: int, roots: GridPoses, targets: GridPoses, deadline: Deadline
    ) -> Guide | None:
        """The guide for the tree at one `end`. None if the body is too wide for every way."""
        space = self._space._replace(runs_backwards=end == 0)
        engine = self._engines[end]
        points = self._anchors(roots)
        starts = self._anchors(targets)
        cells = {(math.floor(x), math.floor(y)) for x, y in starts}  # many share one
        blocks = np.array(sorted({block_at(space, cell)[0] for cell in cells}), np.int64)
        engine.run(space, blocks, block_at(space, points[0])[0], deadline, effort=1)
        for point in points:
            is_exact = False
            while not is_exact:
                deadline.check()
                guide = Guide(space, *engine.lend(self._room), block_at(space, points[0])[0], GO_ON)
                cost, is_exact = guided_cost(guide, point)
            if cost < math.inf:
                return guide
        return None

    def idle(self) -> Guide:
        """For a search that needs none."""
        return Guide(self._space, *self._engines[0].lend(0), 0, GO_ON)

    def _anchors(self, poses: GridPoses) -> list[Point]:
        places = poses[:, :2] @ (1, 1j) + complex(*self._anchor) * np.exp(1j * poses[:, 2])
        return [(place.real, place.imag) for place in places.tolist()]
