"""Ways past small obstacles on lanes, priced like the lanes, so that a box is no reason to leave.

At `off_lane_weight`, a step aside would cost as much as a trip round the whole block.
"""

from typing import NamedTuple

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker
from astar_planner.kernels.grid.bridges import measure_sidesteps
from astar_planner.model.arrays import Array, GridPoints, Nodes

SIDESTEPS = np.array([0.25, 0.5, 0.75, 1.0, 1.25])  # metres from the lane; each costs a check
LONGEST_BYPASS = 3.0  # metres along it; anything longer is worth a look at other lanes
MOST_PIECES_PASSED = 8  # enough for the longest bypass; each is a round of array work
MOST_STRETCHES = 1500  # to follow at once; only a lattice has more, and its next lane is near


class Links(NamedTuple):
    """Between stations, sorted by source."""

    sources: Nodes
    targets: Nodes
    costs: Array

    def only(self, which: Array) -> "Links":
        return Links(*(each[which] for each in self))


def closed_stretches(pieces: Links, is_open: Array, is_clear: Array) -> Links:
    """From each clear station where a lane closes, to the next clear ones along it."""
    stretches = pieces.only(~is_open & is_clear[pieces.sources])
    found = []
    for _ in range(MOST_PIECES_PASSED):
        found.append(stretches.only(is_clear[stretches.targets]))
        stuck = stretches.only(~is_clear[stretches.targets])
        first, end = (pieces.sources.searchsorted(stuck.targets, s) for s in ("left", "right"))
        if not 0 < (end - first).sum() <= MOST_STRETCHES:
            break
        each = np.repeat(np.arange(len(first)), end - first)
        onward = pieces.only(np.arange(len(each)) + (end - (end - first).cumsum())[each])
        longer = Links(stuck.sources[each], onward.targets, stuck.costs[each] + onward.costs)
        stretches = _cheapest(longer)
    return _cheapest(Links(*map(np.concatenate, zip(*found, strict=True))))


def sidesteps(checker: DiscChecker, points: GridPoints, links: Links, resolution: float) -> Array:
    """How many cells to one side of each link the way is clear; inf if it is not, or is long."""
    starts, ends = points[links.sources], points[links.targets]
    lengths = np.hypot(*(ends - starts).T)
    found = np.full(len(starts), np.inf)
    is_short = (lengths > 0) & (lengths <= LONGEST_BYPASS / resolution)
    measured = found[is_short]
    measure_sidesteps(checker, starts[is_short], ends[is_short], SIDESTEPS / resolution, measured)
    found[is_short] = measured
    return found


def _cheapest(links: Links) -> Links:
    """One for each pair of stations."""
    links = links.only(np.lexsort(links[::-1]))
    return links.only(np.diff(links.sources, prepend=-1) | np.diff(links.targets, prepend=-1) != 0)
