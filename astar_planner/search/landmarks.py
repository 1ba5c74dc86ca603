"""Landmark tables (ALT): exact costs from a few far-flung cells, which sharpen the estimate."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.components import ConnectedComponents
from astar_planner.kernels.cells import DIAGONAL, IMPASSABLE, STRAIGHT
from astar_planner.kernels.grid.landmarks import move_on
from astar_planner.model.arrays import Array, Weights
from astar_planner.model.grid import Cell
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import Flood, flood_space
from astar_planner.search.memory import CACHE_LINE, aligned_zeros
from astar_planner.settings import Settings

MEGABYTE = 2**20
# Each count fills whole vector registers; more than the first costs more to read than it saves.
LANDMARK_COUNTS = (32, 16, 8, 4, 2, 1)
COLUMNS_AT_ONCE = 4
MOST_COPIES_WAITING = 2
NODES_AT_ONCE = 4096


class Landmarks(NamedTuple):
    """A table, and where a map lies on it. A cell beyond its edge counts as the nearest on it."""

    table: Array  # [row, col, landmark], with a border: the cost between cell and landmark
    offset: Cell = (0, 0)  # of the map's first cell


NO_LANDMARKS = Landmarks(np.empty((3, 3, 0), np.int32))


def spare_memory(size: int, settings: Settings, count: int) -> int:
    """What `count` landmarks and a weight for each cell leave of `max_table_memory`, in bytes."""
    return settings.max_table_memory * MEGABYTE - (2 + 4 * count) * size


def landmark_count(size: int, settings: Settings) -> int:
    fitting = (count for count in LANDMARK_COUNTS if spare_memory(size, settings, count) >= 0)
    return next(fitting, 0) if settings.heuristic == "auto" else 0


def build_table(weights: Weights, count: int, settings: Settings, deadline: Deadline) -> Array:
    """Every region gets its own landmarks, in the same columns.

    Costs are capped at the greatest int32, which keeps every difference a lower bound.
    """
    size, regions = weights.size, ConnectedComponents((weights == IMPASSABLE).view(np.uint8), 1)
    space = flood_space(weights, settings, (STRAIGHT, DIAGONAL))
    flood = Flood(size, np.int32)
    runs = regions.starts, regions.ends, regions.labels
    landmarks = regions.starts[np.unique(regions.labels, return_index=True)[1]].astype(np.int64)
    nearest, total = np.full(size, np.inf, np.float32), np.zeros(size, np.float32)
    # Each flood needs the last, but a second core can fetch the memory and fill it in.
    with ThreadPoolExecutor(1) as helper:
        memory = helper.submit(aligned_zeros, 4 * size * count, CACHE_LINE)
        copies: list[Future[None]] = []
        for first in range(0, count, COLUMNS_AT_ONCE):
            columns = np.empty((min(COLUMNS_AT_ONCE, count), size), np.int32)
            for column in columns:
                column[:] = flood.run(space, landmarks, deadline)
                move_on(column, runs, nearest, total, landmarks, np.zeros(regions.count))
            copies.append(helper.submit(_copy_columns, columns, memory, first))
            if len(copies) > MOST_COPIES_WAITING:
                copies.pop(0).result()
        for copy in copies:
            copy.result()
    return memory.result().view(np.int32).reshape(*weights.shape, count)


def _copy_columns(columns: Array, memory: Future[Array], first: int) -> None:
    """In pieces that stay in the cache, so that each line of the table is fetched only once."""
    table = memory.result().view(np.int32).reshape(columns.shape[1], -1)
    for node in range(0, len(table), NODES_AT_ONCE):
        piece = slice(node, node + NODES_AT_ONCE)
        for index, column in enumerate(columns, first):
            table[piece, index] = column[piece]
