"""One-way rules, as searches and floods read them: see `kernels.moves.allowed_moves`."""

import numpy as np

from astar_planner.kernels.grid.moves import IRREGULAR
from astar_planner.model.arrays import Array, WrongWays

NO_STEP_RULES = np.empty(0, np.uint16)


def step_rules(wrong_ways: WrongWays) -> Array:
    """By node, from bordered `wrong_ways`."""
    own = wrong_ways.astype(np.uint8).ravel()
    stride, is_irregular = wrong_ways.shape[1], _HAS_GAPS.take(own)
    for shift in (1, stride - 1, stride, stride + 1):
        differs = own[shift:] != own[:-shift]
        is_irregular[shift:] |= differs
        is_irregular[:-shift] |= differs
    return is_irregular * np.uint16(IRREGULAR) | own


def _has_gaps(forbidden: int) -> bool:
    """Whether a direction is forbidden that lies between two allowed ones, the short way round."""
    allowed = [not forbidden >> (direction & 7) & 1 for direction in range(11)]
    spans = (allowed[first : first + length] for first in range(8) for length in (3, 4))
    return any(span[0] and span[-1] and not all(span) for span in spans)


_HAS_GAPS = np.array([_has_gaps(forbidden) for forbidden in range(256)])
