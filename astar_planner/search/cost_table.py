"""Floods from many sources, on every core."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np

from astar_planner.kernels.grid.flood import FloodSpace
from astar_planner.model.arrays import Costs, Nodes
from astar_planner.search.deadline import Deadline
from astar_planner.search.flood import Flood, node_count

Progress = Callable[[int], object]
NOWHERE = -1
NODES_IN_ALL_FLOODS = 2**28  # 2 GB; on a larger map fewer cores take part
SECONDS_BETWEEN_CHECKS = 0.005  # shorter notices a cancel sooner, and wakes more often


def fill_table(
    table: Costs,
    space: FloodSpace,
    trips: Sequence[tuple[int, Nodes]],
    deadline: Deadline,
    progress: Progress,
) -> None:
    """A row for each source and its targets, in the flood's units. NOWHERE's entries are left.

    Only the calling thread checks the deadline and reports progress.
    """
    waiting = enumerate(trips)
    finished = []
    stop = threading.Event()

    def work() -> None:
        flood = Flood(node_count(space))
        until_stopped = Deadline(cancelled=stop.is_set)
        for row, (source, targets) in waiting:
            if source != NOWHERE and len(columns := np.flatnonzero(targets != NOWHERE)):
                goals = targets[columns]
                costs = flood.run(space, np.array([source]), until_stopped, goals)[goals]
                table[row, columns] = np.where(costs == flood.unreached, np.inf, costs)
            finished.append(row)

    Flood(0).load(space)
    cores = max(min(os.cpu_count() or 1, len(trips), NODES_IN_ALL_FLOODS // node_count(space)), 1)
    with ThreadPoolExecutor(cores) as pool:
        running = {pool.submit(work) for _ in range(cores)}
        reported = 0
        try:
            while running:
                deadline.check()
                done, running = wait(running, SECONDS_BETWEEN_CHECKS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if len(finished) > reported:
                    progress(reported := len(finished))
        finally:
            stop.set()
