"""Rectangles of cells, for work that should touch only what changed."""

from typing import NamedTuple

from astar_planner.model.arrays import Array
from astar_planner.model.grid import Cell


class Window(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def whole(cls, shape: Cell) -> "Window":
        return cls(0, shape[0], 0, shape[1])

    @classmethod
    def around(cls, points: Array, margin: float, shape: Cell) -> "Window":
        """The cells within `margin` of the box around some points, in grid coordinates."""
        x, y = points[:, 0], points[:, 1]
        box = cls(int(y.min()), int(y.max()) + 1, int(x.min()), int(x.max()) + 1)
        return box.grown(int(margin) + 1, shape)

    def overlap(self, other: "Window") -> "Window":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Window(top, max(bottom, top), left, max(right, left))

    def grown(self, margin: int, shape: Cell) -> "Window":
        top = min(max(self.top - margin, 0), shape[0])
        left = min(max(self.left - margin, 0), shape[1])
        bottom, right = min(self.bottom + margin, shape[0]), min(self.right + margin, shape[1])
        return Window(top, max(bottom, top), left, max(right, left))

    def moved(self, rows: int, cols: int) -> "Window":
        return Window(self.top + rows, self.bottom + rows, self.left + cols, self.right + cols)

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def bordered_cells(self) -> tuple[slice, slice]:
        return slice(self.top + 1, self.bottom + 1), slice(self.left + 1, self.right + 1)
