"""How far a robot has come along a path."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import Poses

SAME_PLACE = 0.1  # metres; two passes of a path this close are told apart by their order


class Progress(NamedTuple):
    pose: int = 0  # the index of the last one that is not ahead of the robot
    share: float = 0.0  # of the step from there to the next
    gap: float = 0.0  # metres from the robot to that place


def progress(poses: Poses, robot: Sequence[float], first: int = 0, stray: float = 0.5) -> Progress:
    """The robot's place on the path from pose `first` on.

    It is on the first pass that comes within `stray` of it, so no loop or U-turn is skipped.
    """
    offsets = poses[first:, 0] - robot[0] + 1j * (poses[first:, 1] - robot[1])
    steps = np.diff(offsets, append=offsets[-1])
    shares = (-(offsets * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-18)).clip(0, 1)
    gaps = np.abs(offsets + shares * steps)
    begin = int((gaps <= max(stray, gaps.min())).argmax())
    # That pass ends where the path has turned away from the robot, and is at its first low point.
    turns_away = gaps[begin:] > np.minimum.accumulate(gaps[begin:]) + SAME_PLACE
    one_pass = gaps[begin : begin + (int(turns_away.argmax()) or len(gaps))]
    index = begin + int((one_pass <= one_pass.min() + 1e-9).argmax())
    if shares[index] == 1:
        return Progress(first + index + 1, 0.0, gaps.item(index))
    return Progress(first + index, shares.item(index), gaps.item(index))
