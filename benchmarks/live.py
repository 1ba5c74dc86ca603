"""Maps that never hold still: a Nav2 costmap with people in it, and a SLAM map that grows."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from astar_planner import GridMap, Planner, PlanningError, Settings
from astar_planner.replanning.table_schedule import TableSchedule
from benchmarks.searches import W9, time_w9
from benchmarks.timing import Row, time_each
from benchmarks.updates import REBUILD
from benchmarks.workloads import crowded_costmaps, in_metres, queries, slam_maps

PEOPLE = 20
SLAM_SECONDS = 40


def crowd(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    """`prepare` is called once, on the first frame, with the people in it."""
    frames, settings = crowded_costmaps(grid, PEOPLE, seed), Settings(map_is_costmap=True)
    planner = Planner(next(frames), settings)
    pairs = queries(planner, count, seed)
    peer = time_w9(planner, pairs)
    rebuilds = time_each(Planner, [(planner.grid, settings)] * 20, "rebuild")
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


def slam(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    """A map each second. Tables are built when the node would build them."""
    frames = slam_maps(grid, SLAM_SECONDS, seed)
    ours = Planner(next(frames))
    plain = Planner(ours.grid, Settings(max_table_memory=0))
    schedule, plans, plain_plans = TableSchedule(), [], []
    for second, frame in enumerate(frames):
        for planner in (ours, plain):
            planner.update_map(frame)
        schedule.note_change(second)
        for trip in in_metres(frame, queries(plain, max(count // SLAM_SECONDS, 1), seed + second)):
            plans.append(time_once(ours.plan, *trip))
            plain_plans.append(time_once(plain.plan, *trip))
        if not ours.is_prepared and schedule.is_due(second):
            schedule.note_attempt(second, second + time_once(ours.prepare))
    yield Row("`plan` on a SLAM map that grows", name, plans, "no tables", plain_plans)


def time_once(call: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began
