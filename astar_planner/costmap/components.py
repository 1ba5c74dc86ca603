"""Which cells can reach which."""

from bisect import bisect_right
from functools import partial
from typing import Any

import numpy as np

from astar_planner.kernels.costmap.components import find_edges, label_runs
from astar_planner.model.arrays import Array, Flags

EDGES_PER_ROW = 64  # room for new ones; a map with more is read twice


class ConnectedComponents:
    """The connected parts of the cells that have none of the `forbidden` flags, numbered from 1."""

    def __init__(self, flags: Flags, forbidden: int) -> None:
        self._flags = flags
        self._forbidden = forbidden
        self._edges = np.empty(0, np.int32)
        self._stale_rows = np.ones(len(flags), bool)
        self.refresh()

    def outdate(self, top: int, bottom: int) -> None:
        """After a change to the flags in those bordered rows."""
        self._stale_rows[top:bottom] = True
        self.is_stale = True

    def refresh(self) -> None:
        words = np.zeros(self._flags.shape[1] // 8 + 1, np.uint64)
        find = partial(
            find_edges, self._flags, self._forbidden, self._stale_rows, self._edges, words
        )
        edges = np.empty(len(self._edges) + EDGES_PER_ROW * len(self._flags), np.int32)
        count = find(edges)
        if count > len(edges):
            edges = np.empty(count, np.int32)
            find(edges)
        self._edges = edges[:count]
        self._edge_list: Any = self._edges.data  # far quicker than NumPy for one look-up
        self.starts = self._edges[0::2].copy()
        self.ends = self._edges[1::2].copy()
        self.labels = np.empty(len(self.starts), np.int32)
        self.count = label_runs(self.starts, self.ends, self._flags.shape[1], self.labels)
        self._stale_rows[:] = False
        self.is_stale = False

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
