"""The open list: lowest F first, and on a tie the highest G, which is nearest the goal.

Entries wait unsorted in a ring of buckets, each for a narrow range of F. Only the lowest bucket
is kept as a heap, so most entries cost O(1). With `buckets_per_cost` 0 it is a plain heap.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, widen
from astar_planner.model.arrays import Array

RING_SIZE = 2048  # more buckets refile fewer entries, but each search clears them all
NONE = 0  # entry 0 is never used
ENTRY = np.dtype([("f", "f8"), ("g", "f8"), ("node", "u4"), ("next", "u4")], align=True)
COUNTERS = np.dtype(
    [(name, "u4") for name in ("size", "heap_size", "first_free", "ever_used")]
    + [("bucket", "i8")],
    align=True,
)


class OpenList(NamedTuple):
    entries: Array  # a pool, linked by `next` into buckets and a free list
    heap: Array  # indices of the entries in the lowest bucket
    ring: Array  # index of the first entry in each higher bucket
    counters: Array
    buckets_per_cost: float


def new_open_list(buckets_per_cost: float, capacity: int = 1024) -> OpenList:
    return OpenList(
        np.zeros(capacity, ENTRY),
        np.zeros(capacity, np.uint32),
        np.zeros(RING_SIZE, np.uint32),
        np.zeros(1, COUNTERS),
        buckets_per_cost,
    )


def enlarged(open_list: OpenList) -> OpenList:
    entries, heap = (np.concatenate([each, each]) for each in (open_list.entries, open_list.heap))
    return open_list._replace(entries=entries, heap=heap)


def waiting_entries(open_list: OpenList) -> Array:
    used = open_list.entries[1 : open_list.counters[0]["ever_used"] + 1]
    return used[np.isfinite(used["g"])]


@inline
def clear(open_list: OpenList, first_f: float) -> None:
    """The ring begins at `first_f`, so that no search walks up to it through empty buckets."""
    for bucket in range(RING_SIZE):
        open_list.ring[bucket] = NONE
    counters = open_list.counters[0]
    counters["size"] = counters["heap_size"] = counters["ever_used"] = 0
    counters["bucket"] = int(first_f * open_list.buckets_per_cost)
    counters["first_free"] = NONE


@inline
def size(open_list: OpenList) -> int:
    return widen(open_list.counters[0]["size"])


@inline
def push(open_list: OpenList, node: int, g: float, f: float) -> None:
    counters = open_list.counters[0]
    slot = counters["first_free"]
    if slot == NONE:
        counters["ever_used"] += 1
        slot = counters["ever_used"]
    else:
        counters["first_free"] = open_list.entries[slot]["next"]
    entry = open_list.entries[slot]
    entry["f"], entry["g"], entry["node"] = f, g, node
    counters["size"] += 1
    _file(open_list, slot)


@inline
def pop(open_list: OpenList) -> tuple[int, float, float]:
    """The best node, and the G and F that it was pushed with."""
    counters = open_list.counters[0]
    while counters["heap_size"] == 0:
        _open_next_bucket(open_list)
    slot = open_list.heap[0]
    counters["heap_size"] -= 1
    _sift_down(open_list, open_list.heap[counters["heap_size"]])
    entry = open_list.entries[slot]
    g = entry["g"]
    entry["g"], entry["next"] = np.inf, counters["first_free"]
    counters["first_free"] = slot
    counters["size"] -= 1
    return widen(entry["node"]), g, entry["f"]


@inline
def _file(open_list: OpenList, slot: int) -> None:
    counters, entry = open_list.counters[0], open_list.entries[slot]
    ahead = int(entry["f"] * open_list.buckets_per_cost) - counters["bucket"]
    if ahead <= 0:
        _sift_up(open_list, slot)
    else:
        # An entry beyond the ring waits in its last bucket and is filed again from there.
        bucket = (counters["bucket"] + min(ahead, RING_SIZE - 1)) & (RING_SIZE - 1)
        entry["next"] = open_list.ring[bucket]
        open_list.ring[bucket] = slot


@inline
def _open_next_bucket(open_list: OpenList) -> None:
    counters = open_list.counters[0]
    bucket = counters["bucket"] + 1
    while open_list.ring[bucket & (RING_SIZE - 1)] == NONE:
        bucket += 1
    counters["bucket"] = bucket
    slot = widen(open_list.ring[bucket & (RING_SIZE - 1)])
    open_list.ring[bucket & (RING_SIZE - 1)] = NONE
    while slot != NONE:
        following = widen(open_list.entries[slot]["next"])
        _file(open_list, slot)
        slot = following


@inline
def _precedes(entries: Array, slot: int, other_slot: int) -> bool:
    one, other = entries[slot], entries[other_slot]
    return (one["f"] < other["f"]) | ((one["f"] == other["f"]) & (one["g"] > other["g"]))


@inline
def _sift_up(open_list: OpenList, slot: int) -> None:
    heap, counters = open_list.heap, open_list.counters[0]
    hole = widen(counters["heap_size"])
    counters["heap_size"] += 1
    while hole > 0 and _precedes(open_list.entries, slot, heap[(hole - 1) >> 1]):
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = slot


@inline
def _sift_down(open_list: OpenList, slot: int) -> None:
    heap, end = open_list.heap, widen(open_list.counters[0]["heap_size"])
    hole, child = 0, 1
    while child < end:
        child += _precedes(open_list.entries, heap[np.uintp(child + 1)], heap[np.uintp(child)])
        if not _precedes(open_list.entries, heap[child], slot):
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = slot
