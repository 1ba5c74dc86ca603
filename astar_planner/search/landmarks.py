"""Landmark tables: exact costs from a few far-flung cells, which sharpen the estimate."""

import numpy as np

from astar_planner.costmap.costmap import Costmap
from astar_planner.kernels.landmarks import record_and_move_on
from astar_planner.model.arrays import (
    Array,
)
from astar_planner.model.window import Window
from astar_planner.search.deadline import Deadline
from astar_planner.search.grid import GridSearch
from astar_planner.search.memory import CACHE_LINE, aligned_zeros
from astar_planner.settings import Settings

MEGABYTE = 2**20
# Each count fills whole vector registers; more than the first costs more to read than it saves.
LANDMARK_COUNTS = (32, 16, 8, 4, 2, 1)


def spare_memory(costmap: Costmap, settings: Settings, count: int) -> int:
    """What `count` landmarks and a copy of the weights leave of `max_table_memory`, in bytes."""
    weights = costmap.weights
    return settings.max_table_memory * MEGABYTE - weights.nbytes - 4 * count * weights.size


def landmark_count(costmap: Costmap, settings: Settings) -> int:
    fitting = (count for count in LANDMARK_COUNTS if spare_memory(costmap, settings, count) >= 0)
    return next(fitting, 0) if settings.heuristic == "auto" else 0


class Landmarks:
    """Tables for a costmap. They give lower bounds on any costmap with no cheaper cell."""

    def __init__(self, costmap: Costmap) -> None:
        self._weights = costmap.weights
        self.table: Array | None = None

    def hold_for(self, costmap: Costmap, window: Window) -> bool:
        cells = window.bordered_cells
        return bool((costmap.weights[cells] >= self._weights[cells]).all())


def build_table(costmap: Costmap, settings: Settings, deadline: Deadline) -> Array:
    """Costs as [node, landmark]. Every region gets its own landmarks, in the same columns."""
    size, count, regions = costmap.weights.size, landmark_count(costmap, settings), costmap.regions
    table = aligned_zeros(4 * size * count, CACHE_LINE).view(np.int32).reshape(size, count)

    search = GridSearch(costmap, settings)
    runs = regions.starts, regions.ends, regions.labels
    landmarks = regions.starts[np.unique(regions.labels, return_index=True)[1]].astype(np.int64)
    nearest, total = np.full(size, np.inf, np.float32), np.zeros(size, np.float32)
    for column in range(count):
        nodes = search.flood(landmarks, deadline)
        scores = np.zeros(regions.count)
        record_and_move_on(nodes, runs, table, column, nearest, total, landmarks, scores)
    if regions.count:
        search.way_to(int(landmarks[0]))  # so that no search has to compile or load this
    return table
