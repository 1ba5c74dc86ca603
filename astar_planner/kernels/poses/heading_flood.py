"""Where a body can get to, if it could move and turn in any way. Arrays have a closed border.

Each cell has a mask, with a bit for each of 32 bins of headings. A bit is clear only if the body
collides at every pose whose middle is in that cell and whose heading is in that bin.
"""

from typing import NamedTuple

from astar_planner.kernels.cells import INFLATED, is_obstacle
from astar_planner.kernels.compiler import inline, kernel, widen
from astar_planner.model.arrays import Array, Codes

HEADINGS = 32
ALL_HEADINGS = 2**HEADINGS - 1
QUARTERS = 4  # of a cell. Each is judged by itself, so that a door a cell too narrow is shut.
HEAD, TAIL = 0, 1


class HeadingFlood(NamedTuple):
    reached: Array  # masks, by flat index
    is_queued: Array
    queue: Array  # a ring
    ends: Array  # its HEAD and TAIL, which only grow
    labels: Array  # of the first flood to reach each cell


@kernel
def find_free_headings(codes: Codes, stamp: Array, top: int, hits: Array, free: Array) -> None:
    """Fill some rows of `free`, whose first is row `top` of `codes`. It may overhang them.

    `stamp` is [row, col * QUARTERS]: the headings that an obstacle at its centre rules out.
    """
    rows, cols = codes.shape
    reach = len(stamp) // 2
    overhang = (free.shape[1] - cols) // 2
    hits[:] = 0
    for row in range(max(top - reach, 0), min(top + len(free) + reach, rows)):
        for col in range(cols):
            if _is_on_an_edge(codes, row, col):
                first = max(row - reach, top)
                for target in range(first, min(row + reach + 1, top + len(free))):
                    source = stamp[target - row + reach]
                    line = hits[target - top, (col + overhang) * QUARTERS :]
                    for index in range(len(source)):
                        line[index] |= source[index]
    for row in range(len(free)):
        line = hits[row, reach * QUARTERS :]
        for col in range(free.shape[1]):
            at = col * QUARTERS
            free[row, col] = ~(line[at] & line[at + 1] & line[at + 2] & line[at + 3])


@inline
def _is_on_an_edge(codes: Codes, row: int, col: int) -> bool:
    """The inside of an obstacle can be reached only through its edge."""
    if not is_obstacle(codes[row, col], INFLATED):
        return False
    rows, cols = codes.shape
    if row == 0 or col == 0 or row == rows - 1 or col == cols - 1:
        return True
    above_and_below = min(codes[row - 1, col] & INFLATED, codes[row + 1, col] & INFLATED)
    beside = min(codes[row, col - 1] & INFLATED, codes[row, col + 1] & INFLATED)
    return not is_obstacle(min(above_and_below, beside), INFLATED)


@kernel
def spread_headings(
    free: Array, flood: HeadingFlood, seeds: Array, label: int, budget: int
) -> bool:
    """Add the `seeds`, rows of flat index and mask, and go on. Returns whether it has finished."""
    masks = free.reshape(-1)
    for seed in range(len(seeds)):
        _enter(masks, flood, seeds[seed, 0], seeds[seed, 1], label)
    for _ in range(budget):
        if flood.ends[HEAD] == flood.ends[TAIL]:
            return True
        cell = widen(flood.queue[flood.ends[HEAD] % len(flood.queue)])
        flood.ends[HEAD] += 1
        flood.is_queued[cell] = False
        for step in (1, -1, free.shape[1], -free.shape[1]):
            _enter(masks, flood, cell + step, widen(flood.reached[cell]), label)
    return False


@inline
def _enter(free: Array, flood: HeadingFlood, cell: int, headings: int, label: int) -> None:
    allowed = widen(free[cell])
    known = widen(flood.reached[cell])
    new = headings & allowed & ~known
    if not new:
        return
    if not known:
        flood.labels[cell] = label
    while new:  # turn on the spot, as far as that is free
        known |= new
        turned = new << 1 | new >> (HEADINGS - 1) | new >> 1 | new << (HEADINGS - 1)
        new = turned & allowed & ~known
    flood.reached[cell] = known
    if not flood.is_queued[cell]:
        flood.is_queued[cell] = True
        flood.queue[flood.ends[TAIL] % len(flood.queue)] = cell
        flood.ends[TAIL] += 1
