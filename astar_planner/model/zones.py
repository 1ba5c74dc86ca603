"""Areas of the floor that are one-way, costly or both."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from astar_planner.errors import MapError
from astar_planner.limits import MAX_COORDINATE
from astar_planner.model.arrays import Array, GridPoints, WorldPoints


@dataclass(frozen=True, eq=False)
class Zone:
    rings: tuple[WorldPoints, ...]  # the outline, then any holes; either winding, closed or not
    direction: float | None = None  # the yaw that no step may have a component against
    cost: int = 0  # as a keepout mask's value

    def __post_init__(self) -> None:
        rings = tuple(np.array(ring, float) for ring in self.rings)
        if not rings or any(ring.ndim != 2 or ring.shape[1] != 2 for ring in rings):
            raise MapError("a zone needs an outline, as N x 2 points")
        if not all((np.abs(ring) <= MAX_COORDINATE).all() for ring in rings):
            raise MapError(f"coordinates must be metres, finite and within {MAX_COORDINATE:g}")
        if any(len(ring) < 3 or np.linalg.matrix_rank(ring - ring[0]) < 2 for ring in rings):
            raise MapError("a ring encloses nothing: it needs three corners that are not in line")
        if self.direction is not None and not abs(self.direction) <= math.tau + 0.01:
            raise MapError(f"direction must be a yaw in radians, not {self.direction:g}")
        if not 0 <= self.cost <= 100:
            raise MapError(f"cost must be from 1 to 100, not {self.cost:g}")
        object.__setattr__(self, "rings", rings)

    def arrow_places(self, spacing: float, most: int = 400) -> WorldPoints:
        """Evenly spread points inside it, for showing its direction."""
        low, high = self.rings[0].min(axis=0), self.rings[0].max(axis=0)
        spacing = max(spacing, math.sqrt(np.prod(high - low) / most), (high - low).max() / most)
        counts = np.rint((high - low) / spacing).clip(1).astype(int)
        size = (high - low) / counts
        rows, cols = np.nonzero(enclosed([(r - low) / size for r in self.rings], *counts[::-1]))
        return low + (np.column_stack([cols, rows]) + 0.5) * size


class Zones:
    """Immutable. `boxes` has the least and the greatest x and y of each zone."""

    def __init__(self, zones: Iterable[Zone]) -> None:
        self._zones = tuple(zones)
        corners = [(zone.rings[0].min(axis=0), zone.rings[0].max(axis=0)) for zone in self._zones]
        self.boxes = np.reshape(corners, (-1, 2, 2))
        self.has_directions = any(zone.direction is not None for zone in self._zones)

    def __iter__(self) -> Iterator[Zone]:
        return iter(self._zones)

    def __len__(self) -> int:
        return len(self._zones)

    def near(self, points: WorldPoints) -> list[Zone]:
        """Those whose box meets the box round the points."""
        meets = (self.boxes[:, 0] <= points.max(axis=0)) & (self.boxes[:, 1] >= points.min(axis=0))
        return [self._zones[index] for index in np.flatnonzero(meets.all(axis=1))]


def enclosed(rings: Iterable[GridPoints], rows: int, cols: int) -> Array:
    """[row, col]: whether an odd number of the rings go round the cell's centre."""
    crossings = np.zeros((rows, cols + 1), np.uint8)
    for ring in rings:
        (x, y), (next_x, next_y) = ring.T - 0.5, np.roll(ring, -1, axis=0).T - 0.5
        first, end = np.ceil(np.sort([y, next_y], axis=0)).clip(0, rows).astype(np.int64)
        edge = np.repeat(np.arange(len(ring)), end - first)
        row = np.arange(len(edge)) + (end - (end - first).cumsum())[edge]
        at = x[edge] + (row - y[edge]) * (next_x - x)[edge] / (next_y - y)[edge]
        np.bitwise_xor.at(crossings, (row, np.ceil(at).clip(0, cols).astype(np.int64)), 1)
    return np.bitwise_xor.accumulate(crossings, axis=1, out=crossings)[:, :cols].view(bool)
