"""Which poses a body could get to from which, whatever its wheels allow. In grid coordinates.

It errs only one way: if it finds no way, there is none with any room to spare.
"""

import math
from functools import cached_property
from itertools import product

import numpy as np

from astar_planner.costmap.collision import Polygon
from astar_planner.footprint import depths
from astar_planner.kernels.poses.heading_flood import (
    ALL_HEADINGS,
    HEADINGS,
    QUARTERS,
    HeadingFlood,
    find_free_headings,
    spread_headings,
)
from astar_planner.model.arrays import Array, Codes, GridPoses
from astar_planner.search.deadline import Deadline

LEAST_PLAY = 0.02  # cells; with no more than this to spare, no search would get through
ROWS_PER_STRIP = 16  # few enough to stay in the processor's cache
CELLS_PER_SLICE = 20_000  # a millisecond or so
NO_SEEDS = np.empty((0, 2), np.int64)


class Reach:
    """Call `forget` after a change to the `codes`."""

    def __init__(self, codes: Codes, body: Polygon) -> None:
        self._codes = codes
        self._body = body
        self._middle = complex(*body.outline.box[:2])
        self._rim = math.ceil(abs(self._middle)) + 2  # the middle may be beyond the map's edge
        self._stride = len(codes[0]) - 2 + 2 * self._rim
        self._free: Array | None = None

    def forget(self) -> None:
        self._free = None

    @property
    def cells_to_do(self) -> int:
        """A measure of what a flood would cost."""
        return self._codes.size * (3 if self._free is None else 1)

    def shut_end(self, starts: GridPoses, goals: GridPoses, deadline: Deadline) -> int | None:
        """0 if the starts are shut in, 1 if the goals are, and None if there may be a way."""
        free = self._free_headings(deadline)
        floods = _new_flood(free), _new_flood(free)
        seeds = [self._bins(starts), self._bins(goals)]
        while True:
            for end, others in enumerate([goals, starts]):
                deadline.check()
                has_finished = spread_headings(free, floods[end], seeds[end], 1, CELLS_PER_SLICE)
                seeds[end] = NO_SEEDS
                if self.has_reached(floods[end], others):
                    return None
                if has_finished:
                    return end

    def flood_from(self, starts: GridPoses, deadline: Deadline) -> HeadingFlood:
        flood = _new_flood(self._free_headings(deadline))
        self._finish(flood, self._bins(starts), 1, deadline)
        return flood

    def has_reached(self, flood: HeadingFlood, poses: GridPoses) -> bool:
        """Any of them."""
        cells, masks = self._bins(poses).T
        return bool((flood.reached[cells] & masks).any())

    def regions(self, is_open: Array, deadline: Deadline) -> Array:
        """[row, col]: a number that open cells share if the body's middle can go between them."""
        free = self._free_headings(deadline)
        flood = _new_flood(free)
        waiting = np.flatnonzero(np.pad(is_open, self._rim) & (free != 0))
        label = 0
        while len(waiting):
            label += 1
            self._finish(flood, np.array([[waiting[0], ALL_HEADINGS]]), label, deadline)
            waiting = waiting[flood.labels[waiting] == 0]
        return self.image_of(flood) * is_open

    def image_of(self, flood: HeadingFlood) -> Array:
        """[row, col]: its labels, by where the body's middle is."""
        labels = flood.labels.reshape(-1, self._stride)
        return labels[self._rim : -self._rim, self._rim : -self._rim]

    def _finish(self, flood: HeadingFlood, seeds: Array, label: int, deadline: Deadline) -> None:
        free = self._free_headings(deadline)
        while not spread_headings(free, flood, seeds, label, CELLS_PER_SLICE):
            deadline.check()
            seeds = NO_SEEDS

    def _bins(self, poses: GridPoses) -> Array:
        """For each pose, its cell's flat index and its heading's bit."""
        middles = poses[:, :2] @ (1, 1j) + self._middle * np.exp(1j * poses[:, 2])
        rows = np.floor(middles.imag).astype(np.int64) + self._rim
        cols = np.floor(middles.real).astype(np.int64) + self._rim
        headings = np.rint(poses[:, 2] * HEADINGS / math.tau).astype(np.int64) % HEADINGS
        return np.column_stack([rows * self._stride + cols, 1 << headings])

    def _free_headings(self, deadline: Deadline) -> Array:
        if self._free is None:
            overhang = self._rim - 1
            free = np.empty((len(self._codes) + 2 * overhang, self._stride), np.uint32)
            width = (free.shape[1] + len(self._stamp)) * QUARTERS
            hits = np.empty((ROWS_PER_STRIP, width), np.uint32)
            for top in range(0, len(free), ROWS_PER_STRIP):
                deadline.check()
                strip = free[top : top + ROWS_PER_STRIP]
                find_free_headings(self._codes, self._stamp, top - overhang, hits, strip)
            free[[0, -1]] = free[:, [0, -1]] = 0
            self._free = free
        return self._free

    @cached_property
    def _stamp(self) -> Array:
        """From anywhere in a quarter of a cell, the body hits a square if, from that quarter's
        centre, it holds a point within a quarter of a cell of the square's centre.
        """
        vertices = self._body.outline.vertices - (self._middle.real, self._middle.imag)
        reach = math.ceil(np.hypot(*vertices.T).max() + self._body.margin)
        # Those points, seen from the quarters' centres, lie on a grid of half cells.
        halves = np.arange(-2 * reach - 1, 2 * reach + 2) / 2
        points = halves + 1j * halves[:, None]
        yaws = (np.arange(HEADINGS // 2) - 1) * math.pi / HEADINGS  # each bin's edge and middle
        margin = self._body.margin + LEAST_PLAY
        quadrant = [_is_within(vertices, points * np.exp(-1j * yaw), margin) for yaw in yaws]
        inside = [np.rot90(each, -turns).ravel() for turns in range(4) for each in quadrant]
        holds = np.array(inside[0::2]) & inside[1::2] & np.roll(inside[0::2], -1, axis=0)
        masks = (holds.T @ (1 << np.arange(HEADINGS))).reshape(len(halves), -1)[::-1, ::-1]
        hits = masks[:-1, :-1] | masks[:-1, 1:] | masks[1:, :-1] | masks[1:, 1:]
        quarters = [hits[row::2, col::2] for row, col in product((0, 1), repeat=2)]
        return np.stack(quarters, axis=-1).astype(np.uint32).reshape(2 * reach + 1, -1)


def _is_within(vertices: Array, points: Array, margin: float) -> Array:
    """Of an outline whose bounding box is about the origin."""
    if len(vertices) == 1:
        return abs(points) < margin
    half_length, half_width = vertices.max(axis=0) + margin
    is_within = (abs(points.real) < half_length) & (abs(points.imag) < half_width)
    is_within[is_within] = depths(vertices, points[is_within].view(float).reshape(-1, 2)) > -margin
    return is_within


def _new_flood(free: Array) -> HeadingFlood:
    return HeadingFlood(
        reached=np.zeros(free.size, np.uint32),
        is_queued=np.zeros(free.size, bool),
        queue=np.empty(free.size, np.uint32),
        ends=np.zeros(2, np.int64),
        labels=np.zeros(free.size, np.int32),
    )
