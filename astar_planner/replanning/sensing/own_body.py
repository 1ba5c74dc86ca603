"""Tells a lidar's returns from the robot itself from those of things that are very near."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.replanning.sensing.scan import Scan

SAME_RANGE = 0.03  # metres
TELLING_MOVE, TELLING_TURN = 0.1, 0.3  # metres and radians


class Sighting(NamedTuple):
    range: float
    sensor: Pose
    has_moved_along: bool


class OwnBody:
    def __init__(self) -> None:
        self._sightings: dict[int, Sighting] = {}  # by beam

    def is_hit(self, scan: Scan, beams: Array, depths: Array, padding: float) -> Array:
        """`depths` are within the padded body. In the padding, the robot is what moves along."""
        is_own = depths >= padding
        for index in np.flatnonzero((depths >= 0) & ~is_own).tolist():
            is_own[index] = self._moves_along(scan, beams.item(index))
        return is_own

    def _moves_along(self, scan: Scan, beam: int) -> bool:
        first, reading, sensor = self._sightings.get(beam), scan.ranges.item(beam), scan.sensor
        if first is None or abs(reading - first.range) > SAME_RANGE:
            self._sightings[beam] = Sighting(reading, sensor, False)
        elif (
            math.dist(sensor[:2], first.sensor[:2]) > TELLING_MOVE
            or abs(wrap_angle(sensor[2] - first.sensor[2])) > TELLING_TURN
        ):
            self._sightings[beam] = first._replace(has_moved_along=True)
        return self._sightings[beam].has_moved_along
