"""What the follower's two control laws share."""

import math
from dataclasses import dataclass

from astar_planner.options import option
from astar_planner.sim.base import BaseSettings, clamp

CONTROL_PERIOD = 0.05  # seconds between commands
MIN_LOOKAHEAD = 0.15  # metres; nearer, the pose's noise would swing the robot about
TURN_BRAKING = 1.0  # rad/s^2; more ends a turn sooner, but a sluggish base overshoots


@dataclass(frozen=True, kw_only=True)
class ControlSettings(BaseSettings):
    max_turn_rate: float = option(1.5, "Fastest turn.", unit="rad/s", limits=(0.01, 10))
    lookahead_time: float = option(
        0.8,
        "How far ahead the robot aims. Raise it for a base that is slow to respond.",
        unit="s",
        limits=(0.1, 10),
    )
    xy_goal_tolerance: float = option(
        0.02, "How near the path's end the robot stops.", unit="m", limits=(0.001, 10)
    )
    yaw_goal_tolerance: float = option(
        0.03, "How near the last pose's heading it stops.", unit="rad", limits=(0.001, 4)
    )
    max_deviation: float = option(
        0.5,
        "Further than this from the path the robot waits, since a wall may be in between.",
        unit="m",
        limits=(0.05, 100),
    )

    @property
    def lookahead(self) -> float:
        return max(self.max_speed * self.lookahead_time, MIN_LOOKAHEAD)

    def turn_rate(self, angle: float) -> float:
        """The arc to a point at this bearing turns by twice as much, in `lookahead_time`."""
        stoppable = math.sqrt(2 * TURN_BRAKING * abs(angle))
        return clamp(2 * angle / self.lookahead_time, min(self.max_turn_rate, stoppable))


class OffPathError(Exception):
    """The robot is too far from the path to drive back to it blindly."""


def check_deviation(gap: float, settings: ControlSettings) -> None:
    if gap > settings.max_deviation:
        raise OffPathError(
            f"the robot is {gap:.2f} m from the path, more than max_deviation: "
            "plan again from where it is"
        )
