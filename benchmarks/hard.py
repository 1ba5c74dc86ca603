"""The queries that shaped robots find hardest, beside the last release. In CPU time."""

import json
import math
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner, PlanningError, Settings, load_map
from astar_planner import Path as Way
from benchmarks import baseline
from benchmarks.timing import Row, milliseconds
from benchmarks.workloads import with_box

OFFICE = Path(__file__).resolve().parents[1] / "maps" / "office.yaml"
DRAWN = {"forklift": 20, "car": 100, "amr": 100}  # in the office
SLOW = 0.1  # seconds in the last release, from which a drawn query counts
PATIENCE = 20.0  # seconds, so that the last release's answers are known
COMPILING = slice(8, 13)  # quick paths and refusals among the recorded queries, to load kernels
TRIPS = 20
FAR = 3.0  # metres from a path
HEADER = """| Queries | Answer | Count | Mean ms | Slowest | The release's mean | Ratio | \
Geometric mean of ratios | Answer changed | Past the default deadline | Length ratio |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""

Query = dict[str, Any]


def table(file: Path, seed: int, release: Path) -> str:
    """Markdown. The recorded queries name their maps within `maps`, beside their own folder."""
    recorded = json.loads(file.read_text())
    robots = recorded["robots"]
    maps = file.resolve().parents[1] / "maps"
    listed = [each | {"map": maps / each["map"]} for each in recorded["queries"]]
    drawn = [
        {"map": OFFICE, "robot": robot, "start": start, "goal": goal}
        for robot, count in DRAWN.items()
        for start, goal in _trips(Planner(load_map(OFFICE), Settings(**robots[robot])), count, seed)
    ]
    theirs = np.array(baseline.run(release, _answers, robots, listed + drawn))
    is_slow = theirs[len(listed) :, 0] > SLOW
    slow = [query for query, counts in zip(drawn, is_slow, strict=True) if counts]
    ours = np.array(_answers(robots, listed + slow))
    lines = [HEADER, *_lines("Recorded", ours[: len(listed)], theirs[: len(listed)])]
    lines += _lines("Drawn in the office", ours[len(listed) :], theirs[len(listed) :][is_slow])
    return "\n".join(lines)


def via_points(file: Path, robots: dict[str, Settings], seed: int) -> Iterator[Row]:
    """Against the same trips with the yaws that the planner chose."""
    for name, settings in robots.items():
        planner = Planner(load_map(file), settings)
        times = []
        for start, *via, goal in _trips(planner, TRIPS + 1, seed, stops=4):
            without, path = _timed(planner, start, goal, [each[:2] for each in via])
            if not isinstance(path, PlanningError):
                chosen = path.poses[list(path.via_indices)].tolist()
                times.append((without, _timed(planner, start, goal, chosen)[0]))
        without_yaws, with_yaws = np.array(times[1:]).T.tolist()  # the first compiles
        what = "Two via points without yaws"
        yield Row(what, f"{name}, {file.stem}", without_yaws, "with yaws", with_yaws)


def far_changes(file: Path, robots: dict[str, Settings], seed: int) -> Iterator[Row]:
    """A box appears far from the path. Against the plan that found that path."""
    grid = load_map(file)
    rng = np.random.default_rng(seed)
    for name, settings in robots.items():
        planner = Planner(grid, settings)
        times = []
        for start, goal in _trips(planner, TRIPS + 1, seed):
            first, path = _timed(planner, start, goal)
            if isinstance(path, PlanningError):
                continue
            changed = with_box(grid, _far_cell(grid, path, rng))
            began = time.process_time()
            planner.update_map(changed)
            planner.plan(start, goal, previous=path)
            times.append((time.process_time() - began, first))
            planner.update_map(grid)
            _timed(planner, start, start)  # so that the next plan does not pay for this
        again, afresh = np.array(times[1:]).T.tolist()  # the first compiles
        what = "`update_map` and `plan(previous=)` after a far change"
        yield Row(what, f"{name}, {file.stem}", again, "the first plan", afresh)


def _far_cell(grid: GridMap, path: Way, rng: np.random.Generator) -> tuple[int, int]:
    cells = map(tuple, rng.permutation(np.argwhere(grid.occupancy == 0)))
    return next(
        cell
        for cell in cells
        if np.hypot(*(path.poses[:, :2] - grid.centre_of(cell)).T).min() > FAR
    )


def _trips(planner: Planner, count: int, seed: int, stops: int = 2) -> list[Any]:
    """Each is some random poses at which the robot fits."""
    rng = np.random.default_rng(seed)
    free = np.argwhere(planner.grid.occupancy == 0)
    poses: list[tuple[float, ...]] = []
    while len(poses) < count * stops:
        pose = *planner.grid.centre_of(tuple(rng.choice(free))), rng.uniform(-math.pi, math.pi)
        if planner.clearance(Way(np.array([pose]), 0.0)) > planner.settings.footprint_padding:
            poses.append(pose)
    return np.reshape(poses, (count, stops, 3)).tolist()


def _answers(robots: dict[str, Any], queries: list[Query]) -> list[tuple[float, float, bool]]:
    """For each, its seconds, its length or NaN, and whether it took too long."""

    def planner_for(file: Path, robot: str) -> Planner:
        return Planner(load_map(file), Settings(**robots[robot], max_planning_time=PATIENCE))

    for query in queries[COMPILING]:
        _timed(planner_for(query["map"], query["robot"]), query["start"], query["goal"])
    kept = cache(planner_for)
    answers = []
    for query in queries:
        planner = kept(query["map"], query["robot"])
        _timed(planner, query["start"], query["start"])  # sets the planner up
        seconds, path = _timed(planner, query["start"], query["goal"])
        length = math.nan if isinstance(path, PlanningError) else path.length
        answers.append((seconds, length, seconds > Settings().max_planning_time))
    return answers


def _timed(planner: Planner, *trip: Any) -> tuple[float, Any]:
    """The path, or else the error."""
    began = time.process_time()
    try:
        answer: Any = planner.plan(*trip)
    except PlanningError as error:
        answer = error
    return time.process_time() - began, answer


def _lines(name: str, ours: Any, theirs: Any) -> Iterator[str]:
    """Times are over the queries that get the same answer from both."""
    (seconds, lengths, is_late), (their_seconds, their_lengths, _) = ours.T, theirs.T
    has_path, had_path = np.isfinite(lengths), np.isfinite(their_lengths)
    for answer, is_ours, is_theirs in (
        ("path", has_path, had_path),
        ("refusal", ~has_path, ~had_path),
    ):
        both = is_ours & is_theirs
        if not both.any():
            continue
        new, old = seconds[both], their_seconds[both]
        ratios = old.sum() / new.sum(), np.exp(np.log(old / new).mean())
        changed = (is_ours != is_theirs) & is_theirs
        cells = [name, answer, both.sum(), *map(milliseconds, (new.mean(), new.max(), old.mean()))]
        cells += [
            *(f"{ratio:.1f}x" for ratio in ratios),
            changed.sum(),
            int(is_late[is_ours].sum()),
        ]
        cells.append(f"{lengths[both].sum() / their_lengths[both].sum():.2f}".replace("nan", ""))
        yield f"| {' | '.join(map(str, cells))} |"
