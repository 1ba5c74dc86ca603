"""Prints Markdown tables of timings. With no maps given it generates some."""

import argparse
import gc
import logging
import os
import platform
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

from astar_planner import GridMap, load_map
from astar_planner.planning.warm_up import warm_up
from benchmarks import chart, features, fleet, hard, live, poses, quality, searches, trips, updates
from benchmarks.timing import Row, table
from benchmarks.workloads import cluttered_hall

PARTS = (
    "trips",
    "search",
    "uniform",
    "updates",
    "crowd",
    "fleet",
    "graph",
    "features",
    "node",
    "scale",
    "start",
    "quality",
    "poses",
    "hard",
)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("maps", nargs="*", type=Path, help="map YAML, or MovingAI .map files")
    parser.add_argument("--graphs", type=Path, help="a folder of MAP_graph.geojson files")
    parser.add_argument("--smac", type=Path, help="recorded results of Smac on the maps given")
    parser.add_argument("--hard", type=Path, help="recorded hard queries, for --baseline too")
    parser.add_argument("--baseline", type=Path, help="a checkout of the last release")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--chart", type=Path, help="write the search times to this picture")
    return parser.parse_args()


def loaded(files: list[Path]) -> dict[str, GridMap]:
    generated = (600, 2000) if not files else ()
    maps = {f"hall {side} x {side}": cluttered_hall(side) for side in generated}
    return maps | {file.stem: load_map(file) for file in files}


def measure(options: argparse.Namespace) -> Iterator[Row]:
    parts, count, seed = options.only, options.queries, options.seed
    files = [file for file in options.maps if file.suffix != ".map"]
    maps = loaded(files)
    for file in files if "trips" in parts else ():
        yield from trips.whole_trips(file.resolve(), count, seed, options.baseline)
    on_each_map = {
        "search": searches.graded,
        "updates": updates.changes,
        "crowd": live.crowd,
        "fleet": fleet.table,
        "features": features.calls,
    }
    if "node" in parts:
        from benchmarks import node  # needs ROS

        on_each_map["node"] = node.over_dds
        yield from node.path_messages()
    for part, benchmark in on_each_map.items():
        for name, grid in maps.items() if part in parts else ():
            yield from benchmark(name, grid, count, seed)
    if "uniform" in parts:
        for name, grid in loaded([file for file in options.maps if file not in files]).items():
            yield from searches.uniform(name, grid, count, seed)
    if "fleet" in parts:
        yield from fleet.wall_across_lanes()
    if "graph" in parts:
        yield from searches.road_graph(100_000, count // 4, seed)
    for file in files if "features" in parts else ():
        graphs = options.graphs.glob(f"{file.stem}_graph.geojson") if options.graphs else iter(())
        yield from features.from_file(file, next(graphs, None), count, seed)
    for side in (1600, 6400) if "scale" in parts else ():
        yield from features.scale(side, max(count // 4, 10), seed)
    if "start" in parts:
        yield from features.start_up(options.baseline)
    if "poses" in parts and options.smac and files:
        print(poses.table(options.smac, files), end="\n\n")
    for file in files[:1] if "hard" in parts else ():
        yield from hard.via_points(file, poses.ROBOTS, seed)
        yield from hard.far_changes(file, poses.ROBOTS, seed)
    if "hard" in parts and options.hard and options.baseline:
        print(hard.table(options.hard, seed, options.baseline), end="\n\n")
    if "quality" in parts:
        lines = [quality.compare(name, grid, count, seed) for name, grid in maps.items()]
        print(quality.HEADER, *lines, "", sep="\n")


def main() -> None:
    options = parse()
    logging.disable(logging.WARNING)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if (
        os.environ.get("ROS_DISTRO") == "humble"
    ):  # which ignores that; later releases warn about this
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = str(10 + os.getpid() % 90)
    warm_up(with_lanes=True)
    gc.freeze()  # as the node does
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, Numba {numba.__version__}\n"
    )
    rows = list(measure(options))
    if rows:
        print("\n" + table(rows))
    if options.chart:
        chart.draw(rows, options.chart)


main()
