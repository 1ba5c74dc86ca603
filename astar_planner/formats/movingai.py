"""MovingAI benchmark maps: 1 m cells, with the first line as row 0."""

from pathlib import Path

import numpy as np

from astar_planner.core.grid import FREE, OCCUPIED, GridMap


def read_movingai(path: Path) -> GridMap:
    rows = path.read_bytes().splitlines()[4:]
    table = np.full(256, OCCUPIED, np.int8)
    table[list(b".GS")] = FREE
    return GridMap(table[np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)], 1.0)
