"""A whole trip: each second brings a new costmap, and a request for the same goal."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner, PlanningError, Settings, load_map
from benchmarks import baseline
from benchmarks.timing import Row
from benchmarks.workloads import crowded_costmaps, in_metres, queries

PEOPLE = 20
STEPS_A_SECOND = 5
SECONDS_BEFORE_PREPARE = 20
SPEED = 0.5  # metres a second
POSE_NOISE = 0.02  # metres
LONGEST_WAIT = 5  # seconds of refusals, after which a trip is given up
TRIPS_PER_QUERY = 0.1
WHAT = f"A second of a trip among {PEOPLE} people: `update_map` and `plan(previous=)`"


def whole_trips(file: Path, count: int, seed: int, release: Path | None) -> Iterator[Row]:
    """Every second counts, with each trip's first plan and any refusals."""
    planner, frames = _among_people(file, seed)
    rng = np.random.default_rng(seed)
    requests: list[Any] = []
    seconds = []
    pairs = queries(planner, max(int(count * TRIPS_PER_QUERY), 1), seed)
    for robot, goal in in_metres(planner.grid, pairs):
        path = None
        waited = 0
        while waited < LONGEST_WAIT:
            took, answer = _one_second(planner, next(frames), robot, goal, previous=path)
            requests.append((robot, goal))
            seconds.append(took)
            if answer is None:
                waited += 1
                continue
            path = answer
            if path.length <= SPEED:
                break
            along = np.hypot(*np.diff(path.poses[:, :2], axis=0).T).cumsum()
            place = path.poses[along.searchsorted(SPEED), :2]
            robot = tuple(rng.normal(place, POSE_NOISE).tolist())
    released = baseline.run(release, _planned_afresh, file, seed, requests) if release else None
    yield Row(WHAT, file.stem, seconds, baseline.RELEASE if release else "", released)


def _planned_afresh(file: Path, seed: int, requests: list[Any]) -> list[float]:
    planner, frames = _among_people(file, seed)
    return [_one_second(planner, next(frames), *request)[0] for request in requests]


def _among_people(file: Path, seed: int) -> tuple[Planner, Iterator[GridMap]]:
    """A planner that was prepared once, when the people had walked for a while."""
    frames = crowded_costmaps(load_map(file), PEOPLE, seed, STEPS_A_SECOND)
    planner = Planner(next(frames), Settings(map_is_costmap=True))
    for frame in islice(frames, SECONDS_BEFORE_PREPARE):
        planner.update_map(frame)
    planner.prepare()
    _one_second(planner, next(frames), *in_metres(planner.grid, queries(planner, 1, 0))[0])
    return planner, frames


def _one_second(planner: Planner, frame: GridMap, *stops: Any, **options: Any) -> tuple[float, Any]:
    path = None
    began = time.perf_counter()
    planner.update_map(frame)
    with suppress(PlanningError):  # somebody stands on the robot or the goal
        path = planner.plan(*stops, **options)
    return time.perf_counter() - began, path
