"""A map that never holds still: a Nav2 costmap with people in it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from astar_planner import GridMap, Planner, PlanningError, Settings
from benchmarks.searches import W9, time_w9
from benchmarks.timing import Row
from benchmarks.workloads import crowded_costmaps, in_metres, queries

PEOPLE = 20
STEPS_BETWEEN_PLANS = 25  # five seconds
FRAMES_BEFORE_PREPARE = 20


def crowd(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    """Every plan is a first plan, with the people in new places. `prepare` is called once."""
    frames = crowded_costmaps(grid, PEOPLE, seed, STEPS_BETWEEN_PLANS)
    planner = Planner(next(frames), Settings(map_is_costmap=True))
    pairs = queries(planner, count, seed)
    peer = time_w9(planner, pairs)
    for frame in islice(frames, FRAMES_BEFORE_PREPARE):
        planner.update_map(frame)
    planner.prepare()
    ours, theirs = [], []
    for trip, frame, peer_seconds in zip(in_metres(grid, pairs), frames, peer, strict=False):
        with suppress(PlanningError):  # somebody stands on the start or the goal
            began = time.perf_counter()
            planner.update_map(frame)
            planner.plan(*trip)
            ours.append(time.perf_counter() - began)
            theirs.append(peer_seconds)
    yield Row(
        f"A first plan among {PEOPLE} people: `update_map` and `plan`", name, ours, W9, theirs
    )
