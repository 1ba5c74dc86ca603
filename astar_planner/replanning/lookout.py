"""A path to a place from which the robot can see whether a mark still holds.

A mark that is out of sight is only doubted, never dropped. So where doubted marks are in the way,
the robot drives up to them and faces them, and goes on once it has seen the place free.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from astar_planner.costmap.collision import Disc, clearance
from astar_planner.footprint import depths
from astar_planner.kernels.cells import MARK, WALL
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.geometry import Point, Pose, Stop, wrap_angle
from astar_planner.model.path import Path
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.sensing.marks import Marks
from astar_planner.replanning.sensing.observation import NOISE
from astar_planner.replanning.sensing.snapshot import Scene, Snapshot
from astar_planner.settings import Settings

STANDOFFS = (1.0, 0.5, 1.6)  # metres from the robot's front; a camera needs room, a lidar does not
BEARINGS = np.linspace(0, math.tau, 24, endpoint=False)  # more find a lookout in a tighter spot
SAME_PLACE = 0.3  # metres; a lookout this near another shows no more,
SAME_HEADING = 0.5  # unless it is turned by this many radians
TIME_TO_SEE = 3.0  # seconds near a lookout, to come to rest there and for a mark to be missed
THICKNESS = 0.15  # metres; what is this near a mark is part of the same thing, and does not hide it


class Doubts(NamedTuple):
    doubted: WorldPoints
    trusted: WorldPoints
    tried: tuple[Pose, ...]  # lookouts at which the robot has already stood


class Looks:
    """One goal's. What it has seen since its first look stays trusted, so it cannot shuttle."""

    def __init__(self) -> None:
        self._began_at = math.inf
        self._tried: tuple[Pose, ...] = ()
        self._stood_for = 0.0

    def doubts(self, snapshot: Snapshot) -> Doubts:
        marks = Marks(), *snapshot.marks
        points = np.concatenate([each.points for each in marks])
        seen_at = np.concatenate([each.seen_at for each in marks])
        is_old = seen_at < min(snapshot.now - snapshot.settings.scan_persistence, self._began_at)
        return Doubts(points[is_old], points[~is_old], self._tried)

    def is_over(self, mark: Point, end: Pose, snapshot: Snapshot, seconds: float) -> bool:
        """Whether the mark is no longer doubted, or the robot has stood at `end` in vain."""
        self._began_at = min(self._began_at, snapshot.now)
        self._stood_for = self._stood_for + seconds if _are_alike(snapshot.robot(), end) else 0.0
        if self._stood_for > TIME_TO_SEE:
            self._tried += (end,)
            self._stood_for = 0.0
            return True
        return not (np.hypot(*(self.doubts(snapshot).doubted - mark).T) < NOISE).any()


class Obstruction(NamedTuple):
    pose: int  # the first of a path that comes too near
    mark: Point


def first_obstruction(path: Path, marks: WorldPoints, scene: Scene) -> Obstruction | None:
    polygon = scene.settings.polygon
    margin = scene.settings.margin + scene.grid.resolution
    reach = margin if polygon is None else margin + np.hypot(*polygon.T).max()
    found = None
    for index, (x, y, yaw) in enumerate(path.poses.tolist()):
        near = marks[np.hypot(*(marks - (x, y)).T) < reach]
        if not len(near):
            continue
        cos, sin = math.cos(yaw), math.sin(yaw)
        offsets = (near - (x, y)) @ [[cos, -sin], [sin, cos]]
        gaps = np.hypot(*offsets.T) if polygon is None else -depths(polygon, offsets)
        mark = Obstruction(index, tuple(near[gaps.argmin()].tolist()))
        # One that the path would surely hit matters more than one that it may brush.
        if gaps.min() < scene.settings.margin:
            return mark
        if gaps.min() < margin:
            found = found or mark
    return found


def lookouts(scene: Scene, start: Stop, mark: Point, doubts: Doubts) -> Iterator[Pose]:
    """Poses that fit the robot and face the mark with nothing between, the most useful first."""
    settings = scene.settings
    room = _front(settings) + (0 if settings.allow_reversing else settings.minimum_turning_radius)
    places = []
    if math.dist(start[:2], mark) <= room + max(STANDOFFS):
        places.append(start[:2])
    ring = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])
    ring = ring[np.argsort(ring @ np.subtract(mark, start[:2]))]  # the robot's side first
    for side in np.array_split(ring, 4):
        for standoff in STANDOFFS:
            places += (mark + (room + standoff) * side).tolist()
    sight = replace(scene, obstacles=doubts.trusted)
    for x, y in places:
        pose = x, y, math.atan2(mark[1] - y, mark[0] - x)
        is_new = not any(_are_alike(pose, old) for old in doubts.tried)
        fits = (x, y) == start[:2] or is_valid(scene, Path(np.array([pose]), 0.0))
        if is_new and fits and _is_in_sight(sight, (x, y), mark):
            yield pose


def _front(settings: Settings) -> float:
    polygon = settings.polygon
    return settings.margin + (0.0 if polygon is None else polygon[:, 0].max())


def _are_alike(one: Pose, other: Pose) -> bool:
    is_near = math.dist(one[:2], other[:2]) < SAME_PLACE
    return is_near and abs(wrap_angle(one[2] - other[2])) < SAME_HEADING


def _is_in_sight(scene: Scene, place: Point, mark: Point) -> bool:
    end = np.add(place, np.subtract(mark, place) * max(1 - THICKNESS / math.dist(place, mark), 0))
    ray = scene.grid.grid_poses(np.array([place, end]))
    return clearance(scene, Disc(0), WALL | MARK, ray, 1.0) > 0
