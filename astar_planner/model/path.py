"""The result of a plan."""

from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

import numpy as np

from astar_planner.model.arrays import Array, Costs, Poses
from astar_planner.model.geometry import Stop
from astar_planner.settings import Settings


class Purpose(NamedTuple):
    """What a path was planned for."""

    stops: tuple[Stop, ...]  # the via points and the goal, as they were given
    goal_tolerance: float
    settings: Settings
    lanes_id: UUID | None


@dataclass(frozen=True, eq=False)
class Path:
    poses: Poses
    """N x 3: x, y and yaw in the map's frame."""
    length: float
    goal_offset: float = 0.0
    """How far the goal had to be moved."""
    via_indices: tuple[int, ...] = ()
    """The pose at each via point."""
    via_offsets: tuple[float, ...] = ()
    """How far each via point had to be moved."""
    clear_from: int = 0
    """The first pose after the escape from a start that was too close to something."""
    escape_clearances: tuple[tuple[float, ...], ...] = ()
    """For each step before that: its distance to each kind of obstacle, up to the hard margin."""
    lane_costs: Costs | None = None
    """With a route graph, for each step: its share of a lane's cost, or NaN off the lanes."""
    expanded: int = 0
    """Nodes, over all the searches that the plan took."""
    goal_index: int = 0
    """From `plan_to_nearest`: which of the goals it leads to."""
    purpose: Purpose | None = field(default=None, repr=False)
    """By which `plan` knows whether the path can be kept."""


def step_gears(poses: Poses) -> Array:
    """For each step: 1 forwards, -1 in reverse, and 0 on the spot or straight sideways."""
    moves = np.diff(poses[:, :2] @ (1, 1j))
    return np.sign((moves * np.exp(-1j * poses[:-1, 2])).real.round(9))
