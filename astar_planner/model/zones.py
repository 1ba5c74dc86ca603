"""Areas of the floor that are one-way, costly or both."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from astar_planner.errors import MapError
from astar_planner.footprint import encloses
from astar_planner.limits import MAX_COORDINATE, MAX_ZONE_CORNERS
from astar_planner.model.arrays import WorldPoints


@dataclass(frozen=True, eq=False)
class Zone:
    rings: tuple[WorldPoints, ...]  # the outline, then any holes; either winding, closed or not
    direction: float | None = None  # the yaw that no step may have a component against
    cost: int = 0  # as a keepout mask's value

    def __post_init__(self) -> None:
        rings = tuple(np.array(ring, float) for ring in self.rings)
        if not rings or any(ring.ndim != 2 or ring.shape[1] != 2 for ring in rings):
            raise MapError("a zone needs an outline, as N x 2 points")
        if sum(map(len, rings)) > MAX_ZONE_CORNERS:
            raise MapError(f"it is past the limit of {MAX_ZONE_CORNERS:,} corners: simplify it")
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
        low = self.rings[0].min(axis=0)
        size = np.ptp(self.rings[0], axis=0)
        spacing = max(spacing, math.sqrt(size.prod() / most), size.max() / most)
        counts = np.rint(size / spacing).clip(1).astype(int)
        places = low + (np.indices(counts).reshape(2, -1).T + 0.5) * size / counts
        return places[np.logical_xor.reduce([encloses(ring, places) for ring in self.rings])]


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
