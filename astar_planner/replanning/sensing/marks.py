"""Obstacles that sensors have seen and the map does not show. Time alone removes none."""

from dataclasses import dataclass, field

import numpy as np

from astar_planner.costmap.collision import body_of
from astar_planner.model.arrays import Array, WorldPoints
from astar_planner.replanning.sensing.observation import NOISE, Observation, Walls, is_in_body

MISSING_SECONDS = 1.0  # longer outlasts more dropped returns, and leaves a longer trail


@dataclass(frozen=True, eq=False)
class Marks:
    """One sensor's latest hit in each marked cell. They outlive changes to the map."""

    places: Array = field(default_factory=lambda: np.empty((0, 3)))  # x, y and height
    seen_at: Array = field(default_factory=lambda: np.empty(0))
    seen_from: Array = field(default_factory=lambda: np.empty(0))  # the sensor's distance then
    missing_since: Array = field(default_factory=lambda: np.empty(0))  # inf unless it is missing

    @property
    def points(self) -> WorldPoints:
        return self.places[:, :2]

    def updated(self, observation: Observation, walls: Walls, now: float) -> "Marks":
        """Without those that it saw through, and with its hits."""
        parts = _made_by(observation, walls, now), self._left_by(observation, walls, now)
        marks = Marks(*map(np.concatenate, zip(*(part._columns for part in parts), strict=True)))
        cells, newest = np.unique(walls.grid.flat_indices(marks.points), return_index=True)
        return marks._only(newest[cells >= 0])

    @property
    def _columns(self) -> list[Array]:
        return [self.places, self.seen_at, self.seen_from, self.missing_since]

    def _only(self, chosen: Array) -> "Marks":
        return Marks(*(column[chosen] for column in self._columns))

    def _left_by(self, observation: Observation, walls: Walls, now: float) -> "Marks":
        if not (len(self.places) and len(observation.bearings)):
            return self
        verdict = observation.judge(self.places, self.seen_from, walls)
        missing_since = np.where(verdict.is_missing, np.minimum(self.missing_since, now), np.inf)
        has_gone = (
            verdict.is_free
            | (now - missing_since >= MISSING_SECONDS)
            | is_in_body(self.points, observation.base, walls.settings)
        )
        return Marks(self.places, self.seen_at, self.seen_from, missing_since)._only(~has_gone)


def _made_by(observation: Observation, walls: Walls, now: float) -> Marks:
    hits = observation.hits[_is_off_walls(observation.hits[:, :2], walls)]
    if not len(hits):
        return Marks()
    if walls.settings.allow_unknown:
        hits[:, :2] = _onto_rim(hits[:, :2], walls)
    distances = np.hypot(*(hits[:, :2] - observation.origins[0]).T)
    return Marks(hits, np.full(len(hits), now), distances, np.full(len(hits), np.inf))


def _is_off_walls(hits: WorldPoints, walls: Walls) -> Array:
    """For hits in order. One that stands out alone is likelier to be noise."""
    is_off = np.zeros(len(hits) + 2, bool)
    is_off[1:-1] = ~walls.are_near(hits, NOISE)
    if len(lone := np.flatnonzero(is_off[1:-1] & ~(is_off[:-2] | is_off[2:]))):
        is_off[lone + 1] = ~walls.are_near(hits[lone], 2 * NOISE)
    return is_off[1:-1]


def _onto_rim(hits: WorldPoints, walls: Walls) -> WorldPoints:
    """A robot that may drive along the map's edge could hit what is just beyond it."""
    grid = walls.grid
    points = grid.grid_points(hits)
    inside = points.clip(0.5, np.subtract(grid.shape[::-1], 0.5))
    body = body_of(walls.settings, grid.resolution)
    is_near = np.hypot(*(points - inside).T) <= body.reach + body.margin + 1
    is_moved = is_near & (grid.flat_indices(hits) < 0)
    return np.where(is_moved[:, None], np.column_stack(grid.to_world(*inside.T)), hits)
