"""An occupancy grid and its place in the world."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.errors import MapError
from astar_planner.limits import MAX_CELLS, MAX_SIDE_CELLS, RESOLUTIONS
from astar_planner.model.arrays import Array, GridPoints, GridPoses, Occupancy, Poses, WorldPoints
from astar_planner.model.geometry import IDENTITY, Point, Pose, coordinates

Cell = tuple[int, int]
UNKNOWN_OCCUPANCY = -1
FREE = 0
OCCUPIED = 100


def check_size(rows: int, cols: int) -> None:
    """Refuse a map that is empty or too large. Readers call this before they allocate."""
    if rows < 1 or cols < 1:
        raise MapError(f"the map is empty ({cols} x {rows} cells)")
    if rows * cols > MAX_CELLS or max(rows, cols) > MAX_SIDE_CELLS:
        raise MapError(
            f"the map is {cols} x {rows} cells, past the limit of {MAX_CELLS:,} cells and "
            f"{MAX_SIDE_CELLS:,} a side: crop it or use a coarser resolution"
        )


class GridMap:
    """An immutable map: `occupancy[row, col]` is -1 for unknown, else 0 to 100. True is 100.

    `origin` is the pose of the outer corner of cell (0, 0); columns run along its x axis.
    "Grid coordinates" are (x, y) in cells from that corner.
    """

    def __init__(
        self, occupancy: ArrayLike, resolution: float = 0.05, origin: ArrayLike = IDENTITY
    ) -> None:
        low, high = RESOLUTIONS
        if not (isinstance(resolution, numbers.Real) and low <= float(resolution) <= high):
            raise MapError(f"resolution must be from {low:g} to {high:g} m, not {resolution!r}")
        try:
            x, y, *turn = coordinates("origin", origin)
        except ValueError as error:
            raise MapError(str(error)) from None
        yaw = turn[0] if turn else 0.0
        self.resolution: float = float(resolution)
        self.origin: Pose = (x, y, yaw)
        frozen, greatest = _frozen_occupancy(occupancy)
        self.occupancy: Occupancy = frozen
        self.greatest: int = greatest
        self.shape: Cell = self.occupancy.shape
        self._cos: float = math.cos(yaw)
        self._sin: float = math.sin(yaw)

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"GridMap({cols} x {rows} cells of {self.resolution:g} m at {self.origin})"

    def same_geometry(self, other: "GridMap") -> bool:
        mine = self.shape, self.resolution, self.origin
        return mine == (other.shape, other.resolution, other.origin)

    def same_as(self, other: "GridMap | None") -> bool:
        if other is None or not self.same_geometry(other):
            return False
        return np.array_equal(self.occupancy, other.occupancy)

    def to_grid(self, x: Any, y: Any) -> Any:
        """World to grid coordinates, for numbers or arrays."""
        x, y = (x - self.origin[0]) / self.resolution, (y - self.origin[1]) / self.resolution
        if not self.origin[2]:
            return x, y
        return self._cos * x + self._sin * y, self._cos * y - self._sin * x

    def to_world(self, x: Any, y: Any) -> Any:
        """Grid to world coordinates, for numbers or arrays."""
        cos, sin = self._cos * self.resolution, self._sin * self.resolution
        return self.origin[0] + cos * x - sin * y, self.origin[1] + sin * x + cos * y

    def grid_points(self, points: WorldPoints | Poses) -> GridPoints:
        return np.column_stack(self.to_grid(points[:, 0], points[:, 1]))

    def grid_poses(self, poses: Poses) -> GridPoses:
        result = np.empty((len(poses), 3))
        result[:, 0], result[:, 1] = self.to_grid(poses[:, 0], poses[:, 1])
        result[:, 2] = poses[:, 2] - self.origin[2] if poses.shape[1] == 3 else 0.0
        return result

    def cell_at(self, x: float, y: float) -> Cell:
        """The cell that holds a world point. It may lie outside the map."""
        grid_x, grid_y = self.to_grid(x, y)
        return math.floor(grid_y), math.floor(grid_x)

    def centre_of(self, cell: Cell) -> Point:
        """The world point in the middle of a cell."""
        return self.to_world(cell[1] + 0.5, cell[0] + 0.5)

    def flat_indices(self, points: WorldPoints) -> Array:
        """For each world point, its index in `occupancy.flat`, or -1 if it is off the map."""
        x, y = self.to_grid(points[:, 0], points[:, 1])
        inside = (x >= 0) & (x < self.shape[1]) & (y >= 0) & (y < self.shape[0])
        return np.where(inside, np.floor(y) * self.shape[1] + np.floor(x), -1).astype(np.int64)

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def corners(self) -> WorldPoints:
        rows, cols = self.shape
        x, y = np.array([0, cols, cols, 0]), np.array([0, 0, rows, rows])
        return np.column_stack(self.to_world(x, y))

    def known_corners(self, step: int = 1) -> WorldPoints:
        """Many maps are mostly an unknown border. It reads one cell in `step` along each axis."""
        known = self.occupancy[::step, ::step] != UNKNOWN_OCCUPANCY
        border = max(known.shape) // 50
        spans = []
        for has_known in (known.any(axis=0), known.any(axis=1)):
            size = len(has_known)
            low = has_known.argmax() - border
            high = size - has_known[::-1].argmax() + border
            spans.append(np.clip([low, high], 0, size) * step)
        x, y = np.meshgrid(*spans)
        return np.column_stack(self.to_world(x.ravel(), y.ravel()))

    def extent(self) -> tuple[float, float, float, float]:
        """The world box around the map: least x, greatest x, least y, greatest y."""
        x, y = self.corners().T
        return float(x.min()), float(x.max()), float(y.min()), float(y.max())


def _frozen_occupancy(occupancy: ArrayLike) -> tuple[Occupancy, int]:
    """A read-only copy, and its greatest value."""
    try:
        values = np.asarray(occupancy)
    except ValueError:
        raise MapError("occupancy must have rows of one length") from None
    if values.ndim != 2:
        raise MapError(f"occupancy must be a [row, col] array, not one of shape {values.shape}")
    check_size(*values.shape)
    if values.dtype == bool:
        values = values * np.int8(OCCUPIED)
    if values.dtype.kind not in "iuf":
        raise MapError(
            f"occupancy must hold numbers (-1 unknown, 0 free, 100 occupied), not {values.dtype}"
        )
    least = values.min()
    greatest = values.max()
    if not (least >= UNKNOWN_OCCUPANCY and greatest <= OCCUPIED):
        raise MapError(
            f"occupancy must be -1 (unknown) or 0 to 100, but spans {least} to {greatest}"
        )
    frozen = values.astype(np.int8, order="C")
    if values.dtype.kind == "f" and not np.array_equal(frozen, values):
        raise MapError("occupancy must hold whole numbers: scale probabilities to 0..100 and round")
    frozen.flags.writeable = False
    return frozen, int(greatest)
