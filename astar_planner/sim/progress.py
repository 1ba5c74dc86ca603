"""How far the robot has come along a path, and which point to steer for.

Points are complex numbers, x + iy.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]

SAMPLES = 41
CORNER_CUT = 0.015  # how far the straight way to the carrot may leave the path
SAME_PLACE = 0.1  # passes of a path that are this close cannot be told apart


class Progress:
    """Moves forwards only, and no further than the carrot, so it skips no loop or U-turn."""

    def __init__(self, points: Points) -> None:
        self._points = np.append(points, points[-1])  # so that a single pose has a segment too
        self._distances = np.append(0.0, np.cumsum(np.abs(np.diff(self._points))))
        self._stretch = self._points[:1]  # evenly spaced, from the robot's place to the carrot
        self._stretch_distances = self._distances[:1]

    @property
    def carrot(self) -> complex:
        return complex(self._stretch[-1])

    @property
    def goal_in_sight(self) -> bool:
        return bool(self._stretch_distances[-1] == self._distances[-1])

    def locate(self, position: complex, lookahead: float) -> float:
        """Start again at the first place where the path passes by. Returns its least distance."""
        shares, gaps = _project(position, self._points[:-1], self._points[1:])
        first = np.argmax(gaps <= gaps.min() + SAME_PLACE)
        start, end = self._distances[first : first + 2]
        self._look_ahead(start + shares[first] * (end - start), lookahead)
        return float(gaps.min())

    def advance(self, position: complex, lookahead: float) -> float:
        """Keep up with the robot. Returns its distance from the part of the path that it is on."""
        gaps = np.abs(self._stretch - position)
        nearest = gaps.min()
        # Of equals take the last: the two legs of a U-turn are equally near.
        index = np.flatnonzero(gaps <= nearest + lookahead / SAMPLES / 2)[-1]
        self._look_ahead(self._stretch_distances[index], lookahead)
        return float(nearest)

    def _look_ahead(self, travelled: float, lookahead: float) -> None:
        """Put the carrot as far on as it can be without drawing the robot across a corner."""
        distances = np.minimum(travelled + lookahead * _SHARES, self._distances[-1])
        samples = np.interp(distances, self._distances, self._points)
        _, gaps = _project(samples, samples[0], samples[:, None])  # [carrot, sample]
        cuts_corner = ((gaps > CORNER_CUT) & _BEFORE_CARROT).any(axis=1)
        count = np.argmax(cuts_corner) or SAMPLES
        self._stretch, self._stretch_distances = samples[:count], distances[:count]


_SHARES = np.linspace(0, 1, SAMPLES)
_BEFORE_CARROT = np.tri(SAMPLES, k=-1, dtype=bool)


def _project(points: Any, starts: Any, ends: Any) -> tuple[NDArray, NDArray]:
    """For points and segments: how far along the nearest place is (0 to 1), and how far away."""
    spans, offsets = ends - starts, points - starts
    shares = (offsets * spans.conjugate()).real / np.maximum(np.abs(spans) ** 2, 1e-18)
    shares = shares.clip(0, 1)
    return shares, np.abs(offsets - shares * spans)
