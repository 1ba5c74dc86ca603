"""A laser scan as an observation. Readings mean what REP 117 says they mean."""

import math
from dataclasses import dataclass, field

import numpy as np

from astar_planner.model.arrays import Array, WorldPoints
from astar_planner.model.geometry import Pose, wrap_angle
from astar_planner.replanning.sensing.observation import (
    NOISE,
    Observation,
    Walls,
    body_reach,
    cells_round,
    directions,
    is_in_body,
)

WIDEST_GAP = 1.5  # beams; a turn during the sweep spreads them a little
LONGEST_RANGE = 100.0  # metres, for drivers whose range_max is infinite
SURE_RANGE = 12.0  # metres; a working lidar may miss a wall that is further off
MOST_MISSED = 10  # beams that miss a mapped wall for each that works; less would refuse glass
MOST_SAMPLES = 100  # of the beams, or along one; more only costs time


@dataclass
class History:
    """What a sensor's earlier readings have shown."""

    marks: WorldPoints = field(default_factory=lambda: np.empty((0, 2)))
    has_seen_out: Array = field(default_factory=lambda: np.empty(0, bool))  # by beam
    reports_too_close: bool = False  # simulated lidars look straight through such things
    view: float = 0.0  # a camera's middle bearing on the robot

    def explains(self, points: WorldPoints, walls: Walls) -> Array:
        """Whether a wall or a mark is at each point."""
        cells = cells_round(points, walls.grid, NOISE)
        is_marked = np.isin(cells, walls.grid.flat_indices(self.marks)).any(axis=0)
        return walls.are_near(points, NOISE) | is_marked


@dataclass(frozen=True, eq=False)
class Scan:
    sensor: Pose  # in the map's frame, at the first beam
    base: Pose  # the robot, likewise
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: Array
    last_sensor: Pose | None = None  # at the last beam, if the sweep takes time

    def observe(self, walls: Walls, history: History) -> Observation:
        """ValueError if it does not show that the lidar works."""
        if not math.isfinite(self.angle_min + self.angle_increment):
            raise ValueError("its angles are not finite")
        if not self.range_min < self.range_max:
            raise ValueError("its range_max is not above its range_min")
        settings = walls.settings
        ranges = self.ranges
        count = len(ranges)
        range_max = min(self.range_max, LONGEST_RANGE)
        is_return = (ranges >= self.range_min) & (ranges <= range_max) & (ranges > 0)
        is_silent = np.isnan(ranges) | (ranges == 0) | ((ranges > range_max) & (ranges < np.inf))
        far = np.where(is_return, ranges, np.where(is_silent | (ranges == np.inf), range_max, 0.0))
        far[self._ends_in_body(is_return, walls)] = 0.0
        sees_out = (far > 0) & ~is_silent

        origins, bearings = self._beams()
        headings = directions(bearings)
        self._check(sees_out, is_silent, headings, walls)
        if len(history.has_seen_out) != count:
            history.has_seen_out = sees_out
        history.has_seen_out = history.has_seen_out | sees_out
        # A beam that has never seen out points at the robot.
        is_too_close = (ranges == -np.inf) & history.has_seen_out
        history.reports_too_close |= bool(is_too_close.any())

        # Some drivers report "nothing there" as exactly range_max.
        is_hit = is_return & sees_out & (far < range_max) & (far <= settings.obstacle_max_range)
        hits = origins[is_hit] + far[is_hit, None] * headings[is_hit]
        hits = np.concatenate([hits, self._too_close(headings[is_too_close], walls, history)])
        is_blind_near = is_silent | (not history.reports_too_close)
        return Observation(
            base=self.base,
            hits=np.column_stack([hits, np.zeros(len(hits))]),
            origins=origins,
            bearings=bearings,
            widest_gap=WIDEST_GAP * abs(self.angle_increment),
            near=np.where(is_blind_near, self.range_min, 0.0),
            far=far,
            is_silent=is_silent & (not settings.scan_invalid_is_free),
            is_proven=history.has_seen_out,
            height=0.0,
            lowest=np.full(count, -np.inf),
            highest=np.full(count, np.inf),
        )

    @property
    def _first_bearings(self) -> Array:
        """As if the lidar had stood still."""
        return self.sensor[2] + self.angle_min + self.angle_increment * np.arange(len(self.ranges))

    def _beams(self) -> tuple[WorldPoints, Array]:
        """Each one's origin and bearing, at its own time."""
        first = self.sensor
        last = self.last_sensor or first
        shares = np.arange(len(self.ranges)) / max(len(self.ranges) - 1, 1)
        origins = first[:2] + np.outer(shares, np.subtract(last[:2], first[:2]))
        return origins, self._first_bearings + shares * wrap_angle(last[2] - first[2])

    def _ends_in_body(self, is_return: Array, walls: Walls) -> Array:
        """Those beams. The body moves with the lidar, so the sweep's time does not matter."""
        reach = math.dist(self.sensor[:2], self.base[:2]) + body_reach(walls.settings)
        beams = np.flatnonzero(is_return & (self.ranges <= reach))
        if not len(beams):
            return beams
        ends = self.sensor[:2] + self.ranges[beams, None] * directions(self._first_bearings[beams])
        return beams[is_in_body(ends, self.base, walls.settings)]

    def _check(self, sees_out: Array, is_silent: Array, headings: Array, walls: Walls) -> None:
        if not sees_out.any() and not (is_silent.any() and walls.settings.scan_invalid_is_free):
            raise ValueError(
                "no reading is within its range and outside the robot's body. If it says 0 or "
                "NaN where nothing is in range, set scan_invalid_is_free"
            )
        most_missed = MOST_MISSED * sees_out.sum()
        if is_silent.sum() > most_missed:
            steps = np.arange(0, min(self.range_max, SURE_RANGE), walls.grid.resolution)[:-2]
            stride = math.ceil(is_silent.sum() / MOST_SAMPLES)
            points = self.sensor[:2] + headings[is_silent][::stride, None] * steps[:, None]
            is_wall = walls.are_at(points.reshape(-1, 2)).reshape(points.shape[:2])
            if stride * is_wall.any(axis=1).sum() > most_missed:
                raise ValueError("hardly a beam has a reading, though the map has walls in range")

    def _too_close(self, headings: Array, walls: Walls, history: History) -> WorldPoints:
        """Wherever something may be along beams that read -inf, unless a wall or mark is there."""
        grid = walls.grid
        if not (len(headings) and self.range_min > 0):
            return np.empty((0, 2))
        count = min(math.ceil(2 * self.range_min / grid.resolution), MOST_SAMPLES)
        steps = np.linspace(self.range_min, 0, count, endpoint=False)
        points = (self.sensor[:2] + headings[:, None] * steps[:, None]).reshape(-1, 2)
        is_known = history.explains(points, walls)
        points = points[np.repeat(~is_known.reshape(-1, count).any(axis=1), count)]
        return points[~is_in_body(points, self.base, walls.settings)]
