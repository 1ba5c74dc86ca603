"""What the beams of one laser scan say. Readings mean what REP 117 says they mean."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from astar_planner.footprint import depths
from astar_planner.model.arrays import Array, WorldPoints
from astar_planner.model.geometry import Pose
from astar_planner.settings import Settings


@dataclass(frozen=True, eq=False)
class Scan:
    sensor: Pose  # in the map's frame, when the scan was taken
    base: Pose  # the robot, likewise
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: Array

    @cached_property
    def is_return(self) -> Array:
        """For each beam, whether it has a reading within range."""
        ranges = self.ranges
        in_range = (ranges >= self.range_min) & (ranges <= self.range_max)
        return in_range & (ranges > 0) & (ranges < np.inf)

    @cached_property
    def free_to(self) -> Array:
        """How far each beam got; 0 if it says nothing."""
        no_return = np.where(self.ranges == np.inf, self.range_max, 0.0)
        return np.where(self.is_return, self.ranges, no_return)

    def points(self, beams: Array, ranges: Array) -> WorldPoints:
        angles = self.sensor[2] + self.angle_min + self.angle_increment * beams
        x, y = self.sensor[0] + ranges * np.cos(angles), self.sensor[1] + ranges * np.sin(angles)
        return np.column_stack([x.ravel(), y.ravel()])

    def beams_towards(self, points: WorldPoints) -> tuple[Array, Array, Array]:
        """For each point: the nearest beam, the angle to that, and the distance to the lidar."""
        dx, dy = (points - self.sensor[:2]).T
        step = abs(self.angle_increment) or math.tau
        bearing = np.arctan2(dy, dx) - self.sensor[2] - self.angle_min
        swept = (math.copysign(1, self.angle_increment) * bearing + step / 2) % math.tau - step / 2
        beams = np.rint(swept / step).clip(0, len(self.ranges) - 1)
        return beams.astype(np.intp), np.abs(swept - beams * step), np.hypot(dx, dy)

    def depths_in_body(self, points: WorldPoints, settings: Settings) -> Array:
        """How far inside the robot's disc or padded footprint each point is; negative outside."""
        dx, dy = points[:, 0] - self.base[0], points[:, 1] - self.base[1]
        if (polygon := settings.polygon) is None:
            return settings.margin - np.sqrt(dx * dx + dy * dy)
        cos, sin = math.cos(self.base[2]), math.sin(self.base[2])
        in_base_frame = np.column_stack([cos * dx + sin * dy, cos * dy - sin * dx])
        return depths(polygon, in_base_frame) + settings.margin
