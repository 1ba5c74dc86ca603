"""The lower envelope of some maps: for each cell, the value of theirs that costs least."""

import numpy as np

from astar_planner.kernels.compiler import inline, kernel
from astar_planner.model.arrays import Occupancy


@kernel
def lower_envelope(
    envelope: Occupancy, occupancy: Occupancy, least_wall: int, unknown_rank: int
) -> tuple[int, int]:
    """Returns how many of its cells were lowered, and how many of those had been walls.

    A value's rank is twice the value, up to that of a wall.
    """
    wall = np.uint8(2 * least_wall)
    unknown = np.uint8(unknown_rank)
    lowered = freed = 0
    for row in range(len(envelope)):
        least = envelope[row]
        values = occupancy[row]
        differences = np.uint8(0)
        for col in range(len(values)):
            old = _rank(least[col], wall, unknown)
            differences = np.uint8(differences | old ^ min(old, _rank(values[col], wall, unknown)))
        for col in range(len(values) if differences else 0):
            old = _rank(least[col], wall, unknown)
            if _rank(values[col], wall, unknown) < old:
                least[col] = values[col]
                lowered += 1
                freed += old == wall
    return lowered, freed


@inline
def _rank(value: int, wall: np.uint8, unknown: np.uint8) -> np.uint8:
    return unknown if value < 0 else min(np.uint8(2 * value), wall)
