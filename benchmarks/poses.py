"""Shaped robots against the recorded results of Nav2's Smac planners."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner, PlanningError, Settings, load_map
from benchmarks.searches import time_w9
from benchmarks.timing import milliseconds
from support.bodies import AMR, CAR, FORKLIFT, cusps

# With the inflation that Smac had.
ROBOTS = {"amr": AMR, "forklift": replace(FORKLIFT, inflation_radius=1.55), "car": CAR}
HEADER = """| Robot, map | Mean ms | Smac's | Ratio | New pairs: mean ms | p95 | \
Smac's p95 | Ratio | Solved | Smac | Only Smac, cleanly | Length ratio | Cusps | Smac's | \
Set-up, ms |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""
SHIFTS = (7, 13, 19)  # a new pair is one query's start, with the goal of another this far on

RECORDED = "solved", "collides", "ms", "w9_ms", "length", "cusps"

Record = dict[str, Any]


def table(results: Path, files: list[Path]) -> str:
    """Markdown. Times, lengths and cusps are over the queries that both solve."""
    lines, ratios, maps = [HEADER], [], {file.stem: file for file in files}
    for case, records in json.loads(results.read_text()).items():
        robot, name = case.split("/")
        if name not in maps:
            continue
        cells, *speed = _compare(load_map(maps[name]), ROBOTS[robot], records)
        lines.append(f"| {robot}, {name} | {' | '.join(map(str, cells))} |")
        ratios.append(speed)
    if not ratios:
        return f"{results} has no results on these maps"
    recorded, new = np.exp(np.log(ratios).mean(axis=0))
    lines.append(
        f"| **geometric mean** | | | **{recorded:.0f}x** | | | | **{new:.0f}x** |{' |' * 7}"
    )
    return "\n".join(lines)


def _compare(
    grid: GridMap, robot: Settings, records: list[Record]
) -> tuple[list[Any], float, float]:
    settings = replace(robot, goal_tolerance=0)
    _ready(grid, settings, records[0])  # compiles
    began = time.perf_counter()
    planner = _ready(grid, settings, records[0])
    set_up = time.perf_counter() - began
    seconds, paths = _plan_each(planner, records)
    pairs = [
        {"start": one["start"], "goal": other["goal"]}
        for shift in SHIFTS
        for one, other in zip(records, records[shift:] + records[:shift], strict=True)
    ]
    new_seconds, new_paths = _plan_each(_ready(grid, settings, records[0]), pairs)
    new_seconds = new_seconds[[path is not None for path in new_paths]]

    solved = np.array([path is not None for path in paths])
    theirs = {key: np.array([each.get(key) or 0 for each in records], float) for key in RECORDED}
    both = solved & (theirs["solved"] > 0)
    smac = theirs["ms"][both] * sum(_w9_seconds(grid, records)) / theirs["w9_ms"].sum()
    ours = [path for path, counts in zip(paths, both, strict=True) if counts]
    ratios = smac.mean() / seconds[both].mean(), smac.mean() / new_seconds.mean()
    cells = [
        *map(milliseconds, (seconds[both].mean(), smac.mean())),
        f"{ratios[0]:.0f}x",
        milliseconds(new_seconds.mean()),
        *(milliseconds(np.quantile(each, 0.95)) for each in (new_seconds, smac)),
        f"{ratios[1]:.0f}x",
        solved.sum(),
        int(theirs["solved"].sum()),
        (~solved & (theirs["solved"] > theirs["collides"])).sum(),
        f"{sum(path.length for path in ours) / theirs['length'][both].sum():.3f}",
        sum(cusps(path.poses) for path in ours),
        int(theirs["cusps"][both].sum()),
        milliseconds(set_up),
    ]
    return cells, *ratios


def _ready(grid: GridMap, settings: Settings, record: Record) -> Planner:
    """A plan that goes nowhere makes whatever a first plan has to."""
    planner = Planner(grid, settings)
    planner.plan(record["start"], record["start"])
    return planner


def _plan_each(planner: Planner, records: list[Record]) -> tuple[Any, list[Any]]:
    seconds, paths = [], []
    for record in records:
        began = time.perf_counter()
        try:
            paths.append(planner.plan(record["start"], record["goal"]))
        except PlanningError:
            paths.append(None)
        seconds.append(time.perf_counter() - began)
    return np.array(seconds), paths


def _w9_seconds(grid: GridMap, records: list[Record]) -> list[float]:
    """The same searches were timed beside Smac, so they carry its times to this machine."""
    pairs = [
        (grid.cell_at(*each["start"][:2]), grid.cell_at(*each["goal"][:2])) for each in records
    ]
    return time_w9(Planner(grid, Settings(robot_radius=0, inflation_radius=0)), pairs)
