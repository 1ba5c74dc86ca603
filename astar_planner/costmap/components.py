"""Which cells can reach which."""

from bisect import bisect_right
from typing import Any

import numpy as np

from astar_planner.kernels.costmap.components import label_runs
from astar_planner.model.arrays import Array, Flags

CELLS_PER_STRIP = 250_000  # small enough to stay in the processor's cache


class ConnectedComponents:
    """The connected parts of the cells that have none of the `forbidden` flags, numbered from 1."""

    def __init__(self, flags: Flags, forbidden: int) -> None:
        self._flags = flags
        self._forbidden = forbidden
        self._edges = np.empty(0, np.int32)
        self._edge_list: Any = self._edges.data
        self.refresh([(0, len(flags))])

    def refresh(self, row_ranges: list[tuple[int, int]]) -> None:
        """Catch up with changes to the flags in some ranges of bordered rows."""
        stride = self._flags.shape[1]
        rows_per_strip = max(CELLS_PER_STRIP // stride, 1)
        pieces = []
        kept_from = 0
        done = 0
        for top, bottom in sorted(row_ranges):
            if bottom > done:
                top = max(top, done)
                done = bottom
                pieces.append(self._edges[kept_from : bisect_right(self._edge_list, top * stride)])
                for row in range(top, bottom, rows_per_strip):
                    pieces.append(self._edges_in(row, min(row + rows_per_strip, bottom)))
                kept_from = bisect_right(self._edge_list, bottom * stride)
        self._edges = np.concatenate([*pieces, self._edges[kept_from:]])
        self._edge_list = self._edges.data  # far quicker than NumPy for one look-up
        self.starts, self.ends = self._edges[0::2].copy(), self._edges[1::2].copy()
        self.labels = np.empty(len(self.starts), np.int32)
        self.count = label_runs(self.starts, self.ends, stride, self.labels)

    def _edges_in(self, top: int, bottom: int) -> Array:
        """The nodes at which a run starts or ends. The border ends every run within its row."""
        blocked = (self._flags[top:bottom].ravel() & self._forbidden) != 0
        changes = np.flatnonzero(blocked[1:] != blocked[:-1])
        return (changes + (top * self._flags.shape[1] + 1)).astype(np.int32)

    def of(self, node: int) -> int:
        """The region of a node, or 0 if it is in none."""
        edge = bisect_right(self._edge_list, node)
        return self.labels.item(edge >> 1) if edge & 1 else 0

    def of_each(self, nodes: Array) -> Array:
        run, inside = np.divmod(self._edges.searchsorted(nodes.astype(np.int32), "right"), 2)
        return np.append(self.labels, 0)[run] * inside

    def size_of(self, region: int) -> int:
        return int((self.ends - self.starts)[self.labels == region].sum())

    def image(self) -> Array:
        """The region of every cell, as [row, col]."""
        regions = np.zeros(len(self._edges) + 1, self.labels.dtype)
        regions[1::2] = self.labels
        lengths = np.diff(self._edges, prepend=0, append=self._flags.size)
        return np.repeat(regions, lengths).reshape(self._flags.shape)[1:-1, 1:-1]
