"""A map that never holds still: a Nav2 costmap with people in it."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from astar_planner import GridMap, Planner, PlanningError, Settings
from benchmarks.searches import W9, time_w9
from benchmarks.timing import Row, time_each
from benchmarks.updates import REBUILD
from benchmarks.workloads import crowded_costmaps, in_metres, queries

PEOPLE = 20
FRAMES_BEFORE_PREPARE = 100


def crowd(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    """`prepare` is called once, with the people in it, when they have walked for a while."""
    frames, settings = crowded_costmaps(grid, PEOPLE, seed), Settings(map_is_costmap=True)
    planner = Planner(next(frames), settings)
    pairs = queries(planner, count, seed)
    peer = time_w9(planner, pairs)
    rebuilds = time_each(Planner, [(planner.grid, settings)] * 20, "rebuild")
    for frame in islice(frames, FRAMES_BEFORE_PREPARE):
        planner.update_map(frame)
    planner.prepare()
    updates, plans, peer_plans = [], [], []
    for trip, frame, theirs in zip(in_metres(grid, pairs), frames, peer, strict=False):
        updates.append(time_once(planner.update_map, frame))
        with suppress(PlanningError):  # somebody stands on the start or the goal
            plans.append(time_once(planner.plan, *trip))
            peer_plans.append(theirs)
    yield Row(f"`plan` after a costmap's update, {PEOPLE} people", name, plans, W9, peer_plans)
    yield Row(f"`update_map`, {PEOPLE} people move", name, updates, REBUILD, rebuilds)
    flipped = GridMap(planner.grid.occupancy[::-1], grid.resolution, grid.origin)
    swaps = time_each(planner.update_map, [(flipped,), (planner.grid,)] * 10, "swap")
    yield Row("`update_map`, everything changes", name, swaps, REBUILD, rebuilds)


def time_once(call: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began
