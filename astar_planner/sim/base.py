"""What a mobile base can do, and how it is commanded. The follower and the robot share these."""

from dataclasses import dataclass
from typing import NamedTuple

from astar_planner.options import Checked, option


class Velocity(NamedTuple):
    """In the robot's own frame: a Twist's linear.x, angular.z and linear.y."""

    linear: float
    angular: float
    sideways: float = 0.0

    def scaled(self, factor: float) -> "Velocity":
        """The same track, at another speed."""
        return Velocity(self.linear * factor, self.angular * factor, self.sideways * factor)


STOP = Velocity(0.0, 0.0)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


@dataclass(frozen=True, kw_only=True)
class BaseSettings(Checked):
    """Named as the planner's are, so that one line of a parameter file sets every node."""

    max_speed: float = option(0.5, "Speed on a straight path.", unit="m/s", limits=(0.01, 5))
    minimum_turning_radius: float = option(
        0.0, "The tightest turn. 0 allows turns on the spot.", unit="m", limits=(0, 100)
    )
    steering_distance: float = option(
        0.5,
        "How far the robot drives at max_speed while it steers from straight to full lock.",
        unit="m",
        limits=(0, 100),
    )
    allow_sideways: bool = option(False, "Whether the base is holonomic.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.allow_sideways and self.minimum_turning_radius:
            raise ValueError("allow_sideways cannot be combined with a minimum_turning_radius")

    @property
    def steering_time(self) -> float:
        """From straight to full lock."""
        return self.steering_distance / self.max_speed
