"""How far a robot has come along a path."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from astar_planner.model.arrays import Array, Poses, WorldPoints

SAME_PLACE = 0.1  # metres; two passes of a path this close are told apart by their order
CLEARLY_NEARER = 0.02  # metres; what the leg after a cusp must gain over the leg before it
NO_STEP = 1e-4  # metres; a shorter one is part of a turn on the spot
METRES_PER_RADIAN = 0.5  # how much a wrong yaw counts against a wrong place
FIRST_WINDOW = 64  # poses; more need fewer rounds, and read more of a long path


class Progress(NamedTuple):
    pose: int = 0  # the index of the last one that is not ahead of the robot
    share: float = 0.0  # of the step from there to the next
    gap: float = 0.0  # metres from the robot to that place


def progress(
    poses: Poses | WorldPoints, robot: Sequence[float], first: int = 0, stray: float = 0.5
) -> Progress:
    """The robot's place on the path from pose `first` on. Its yaw counts in turns on the spot.

    It is on the first pass that comes within `stray` of it, so no loop or U-turn is skipped, and
    the path beyond is not read. Failing that, it is on the first of the nearest passes.
    """
    size = FIRST_WINDOW
    while True:
        window, is_whole = poses[first : first + size], first + size >= len(poses)
        points = window[:, 0] + 1j * window[:, 1]
        ends = np.concatenate([points[1:], points[-1:]])
        shares, gaps = project(complex(robot[0], robot[1]), points, ends)
        near = gaps < (stray if gaps.min() < stray or not is_whole else gaps.min() + SAME_PLACE)
        begin = int(near.argmax())
        turns_away = gaps[begin:] > np.minimum.accumulate(gaps[begin:]) + SAME_PLACE
        if is_whole or (near.any() and turns_away.any()):
            break
        size *= 4
    one_pass = slice(begin, begin + (int(turns_away.argmax()) or len(gaps)))
    is_still = np.abs(ends - points) < NO_STEP
    shares[is_still], misses = 1.0, gaps
    if len(robot) == window.shape[1] == 3 and is_still[:-1][one_pass].any():
        turned, yaw_errors = _project_yaw(robot[2], window[:, 2])
        shares, misses = np.where(is_still, turned, shares), gaps + METRES_PER_RADIAN * yaw_errors
    misses = misses[one_pass]
    fits = begin + (misses <= misses.min() + CLEARLY_NEARER).nonzero()[0]
    index = next((each for each in fits.tolist() if shares[each] < 1), fits.item(-1))
    passed, share = divmod(shares.item(index), 1)
    return Progress(min(first + index + int(passed), len(poses) - 1), share, gaps.item(index))


def project(points: Any, starts: Any, ends: Any) -> tuple[Array, Array]:
    """For points and segments, as x + iy: where each is nearest (0 to 1), and how near."""
    spans, offsets = ends - starts, points - starts
    shares = (offsets * spans.conjugate()).real / np.maximum(np.abs(spans) ** 2, 1e-18)
    shares = np.minimum(np.maximum(shares, 0), 1)  # quicker than `clip`
    return shares, np.abs(offsets - shares * spans)


def _project_yaw(yaw: float, headings: Array) -> tuple[Array, Array]:
    """As `project`, onto each step's change of heading."""
    turns = np.angle(np.exp(1j * np.diff(headings, append=headings[-1])))
    from_middles = np.angle(np.exp(1j * (yaw - headings - turns / 2)))
    shares, errors = project(from_middles, -turns / 2, turns / 2)
    return np.where(turns, shares, 1.0), errors
