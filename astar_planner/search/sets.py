"""The open and closed sets as an image."""

from collections.abc import Iterable

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.model.grid import Cell
from astar_planner.search.grid import Exploration


def sets_image(shape: Cell, searches: Iterable[Exploration], closed: int, opened: int) -> Array:
    """[row, col]: 0, `closed` or `opened`. Where searches overlap, the last one shows."""
    image = np.zeros(shape, np.int8)
    for each in searches:
        inside = (each.cells < shape).all(axis=1)  # the map may have shrunk since
        image[tuple(each.cells[inside].T)] = np.where(each.is_open[inside], opened, closed)
    return image
