"""Everything else that users call: loading, via points, lanes, failures, starting up, memory."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from astar_planner import GridMap, Planner, PlanningError, load_graph, load_map
from benchmarks.baseline import RELEASE
from benchmarks.timing import Row, time_each
from benchmarks.workloads import cluttered_hall, in_metres, queries

ROOT = Path(__file__).resolve().parents[1]
FOOTPRINT = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"
run = partial(subprocess.run, check=True, capture_output=True)


def calls(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    planner = Planner(grid)
    trips = in_metres(grid, queries(planner, count, seed))
    yield Row("`plan`, no tables", name, time_each(planner.plan, trips, name))
    tours = [(*trip, trips[index - 1]) for index, trip in enumerate(trips)]
    yield Row("`plan` with two via points, no tables", name, time_each(planner.plan, tours, name))
    yield Row("`costmap`", name, time_each(planner.costmap, [()] * 10, name))

    occupancy, middle = grid.occupancy.copy(), grid.shape[0] // 2
    occupancy[middle] = 100
    planner.update_map(GridMap(occupancy, grid.resolution, grid.origin))
    parted = [t for t in trips if len({grid.cell_at(*end)[0] > middle for end in t}) == 2]

    def fail(start: tuple[float, float], goal: tuple[float, float]) -> None:
        with suppress(PlanningError):
            planner.plan(start, goal)

    yield Row("`plan` refused and explained", name, time_each(fail, parted, name))


def from_file(file: Path, graph_file: Path | None, count: int, seed: int) -> Iterator[Row]:
    yield Row("`load_map`", file.stem, time_each(load_map, [(file,)] * 5, "load"))
    planner = Planner(load_map(file))
    trips = in_metres(planner.grid, queries(planner, count, seed))
    command = [sys.executable, "-m", "astar_planner", "plan", str(file)]
    commands = [([*command, "--start", *map(str, a), "--goal", *map(str, b)],) for a, b in trips]
    yield Row("`astar-planner plan`", file.stem, time_each(run, commands[:3], "command"))
    if graph_file:
        planner.update_route_graph(load_graph(graph_file))
        planner.plan(*trips[0])
        yield Row("`plan` on lanes, no tables", file.stem, time_each(planner.plan, trips, "lanes"))


def start_up(release: Path | None) -> Iterator[Row]:
    """`astar-planner plan` on the office, from an empty cache and then from a full one."""
    trip = ROOT / "maps/office.yaml", "--start", "0", "0", "0", "--goal", "6.8", "4.5", "0"

    def cold_then_warm(checkout: Path, *flags: str) -> list[float]:
        command = [sys.executable, "-m", "astar_planner", "plan", *trip, *flags]
        with tempfile.TemporaryDirectory() as cache:
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache, "PYTHONPATH": ""}
            return time_each(
                partial(run, command, cwd=checkout, env=environment), [()] * 6, "start"
            )

    peer = RELEASE if release else ""
    for robot, flags in {"round robot": (), "shaped robot": ("--footprint", FOOTPRINT)}.items():
        ours = cold_then_warm(ROOT, *flags)
        theirs = cold_then_warm(release, *flags) if release else []
        yield Row("`astar-planner plan`, the first time", robot, ours[:1], peer, theirs[:1])
        yield Row("`astar-planner plan`, later", robot, ours[1:], peer, theirs[1:])


def scale(side: int, count: int, seed: int) -> Iterator[Row]:
    grid, name = cluttered_hall(side), f"hall {side} x {side}"
    yield Row("`Planner(grid)`", name, time_each(Planner, [(grid,)] * 3, name))
    trips = in_metres(grid, queries(Planner(grid), count, seed))
    tracemalloc.start()
    planner = Planner(grid)
    for trip in trips[:5]:
        planner.plan(*trip)
    peak = tracemalloc.get_traced_memory()[1] + grid.occupancy.nbytes
    tracemalloc.stop()
    yield Row("`plan`, no tables", name, time_each(planner.plan, trips[5:], name))
    print(f"Peak memory without tables on {name}: {peak / grid.occupancy.size:.1f} bytes a cell")
