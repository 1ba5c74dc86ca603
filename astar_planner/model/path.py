"""The result of a plan."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Path:
    poses: NDArray[np.float64]
    """N x 3: x, y and yaw in the map's frame."""
    length: float
    goal_offset: float = 0.0
    """How far the goal had to be moved."""
    via_indices: tuple[int, ...] = ()
    """The pose at each via point."""
    via_offsets: tuple[float, ...] = ()
    """How far each via point had to be moved."""
    clear_from: int = 0
    """The first pose after the way out of a start that was too close to something."""
    way_out_clearances: tuple[float, ...] = ()
    """The distance from each step of that way out to a real obstacle, up to `robot_radius`."""
