"""Landmark tables (ALT): exact costs from a few far-flung cells, which sharpen the estimate."""

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.kernels.cells import DIAGONAL, IMPASSABLE, STRAIGHT
from astar_planner.kernels.grid.landmarks import move_on
from astar_planner.model.arrays import Array, Weights
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import Flood, flood_space
from astar_planner.search.memory import aligned_zeros
from astar_planner.settings import Settings

MEGABYTE = 2**20
# Each count fills whole vector registers; more than the first costs more to read than it saves.
LANDMARK_COUNTS = (32, 16, 8, 4, 2, 1)
COLUMNS_AT_ONCE = 4  # more take fewer passes over the table, and more memory
NODES_AT_ONCE = 4096  # their rows of the table fit in the cache


# A table is [node, landmark]: the cost between the two. This one has an empty row for any node.
NO_LANDMARKS = np.empty((2**31 - 1, 0), np.int32)


def landmark_count(size: int, settings: Settings) -> int:
    """As many as fit in `max_table_memory`, at 4 bytes a cell, beside the envelope's 2."""
    room = settings.max_table_memory * MEGABYTE
    fitting = (count for count in LANDMARK_COUNTS if (2 + 4 * count) * size <= room)
    return next(fitting, 0) if settings.heuristic == "auto" else 0


def build_table(weights: Weights, count: int, settings: Settings, deadline: Deadline) -> Array:
    """Every region gets its own landmarks, in the same columns.

    Costs are capped at the greatest int32, which keeps every difference a lower bound.
    """
    size = weights.size
    regions = ConnectedComponents((weights == IMPASSABLE).view(np.uint8), 1)
    runs = regions.starts, regions.ends, regions.labels
    landmarks = regions.starts[np.unique(regions.labels, return_index=True)[1]].astype(np.int64)
    deadline.check()
    space = flood_space(weights, settings, (STRAIGHT, DIAGONAL))
    flood = Flood(size, np.int32)
    nearest = np.full(size, np.inf, np.float32)
    total = np.zeros(size, np.float32)
    table = aligned_zeros(4 * size * count, deadline).view(np.int32).reshape(size, -1)
    columns = np.empty((min(COLUMNS_AT_ONCE, count), size), np.int32)
    for first in range(0, count, len(columns)):
        for column in columns:
            column[:] = flood.run(space, landmarks, deadline)
            move_on(column, runs, nearest, total, landmarks, np.zeros(regions.count))
        for part in deadline.slices(size):
            _copy_columns(columns[:, part], table[part, first:])
    return table


def _copy_columns(columns: Array, table: Array) -> None:
    """In pieces that stay in the cache, so that each line of the table is fetched only once."""
    for node in range(0, len(table), NODES_AT_ONCE):
        piece = slice(node, node + NODES_AT_ONCE)
        for index, column in enumerate(columns):
            table[piece, index] = column[piece]
