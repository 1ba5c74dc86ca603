"""Poses in the plane."""

import math
from typing import Any

from astar_planner.limits import MAX_COORDINATE

Point = tuple[float, float]
Pose = tuple[float, float, float]
Stop = tuple[float, ...]  # a Point or a Pose
IDENTITY: Pose = (0.0, 0.0, 0.0)


def wrap_angle(angle: float) -> float:
    """The same direction, within -pi..pi."""
    return math.remainder(angle, math.tau)


def compose(frame: Pose, pose: Pose) -> Pose:
    """`pose`, which is given relative to `frame`, in the coordinates that `frame` is given in."""
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    x, y, yaw = pose
    return frame[0] + cos * x - sin * y, frame[1] + sin * x + cos * y, wrap_angle(frame[2] + yaw)


def coordinates(name: str, values: Any) -> Stop:
    """A caller's (x, y) or (x, y, yaw) as floats; ValueError if it is neither."""
    try:
        numbers = () if isinstance(values, str) else tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) not in (2, 3) or not math.hypot(*numbers) <= MAX_COORDINATE:
        raise ValueError(
            f"{name} must be (x, y) or (x, y, yaw), finite and within {MAX_COORDINATE:g}, "
            f"not {values!r}"
        )
    return numbers
