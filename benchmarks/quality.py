"""Length, clearance and turning of grid paths and smoothed ones."""

import numpy as np

from astar_planner import GridMap, Path, Planner, Settings
from benchmarks.workloads import in_metres, queries
from support.oracles import cost_along, turns
from support.pursuit_model import pursued

HEADER = """| Map | Length, m | Least clearance, m | That of pure pursuit's track | \
Turning, degrees a metre | Paths with no turn over 20 degrees | Worst cost ratio |
|---|--:|--:|--:|--:|--:|--:|"""


def compare(name: str, grid: GridMap, count: int, seed: int) -> str:
    """A table row in which each cell reads "grid / smoothed"."""
    means, costs = [], []
    for smooth in (False, True):
        planner = Planner(grid, Settings(smooth=smooth))
        paths = [planner.plan(*trip) for trip in in_metres(grid, queries(planner, count, seed))]
        angles = [turns(path.poses) for path in paths]
        length = sum(path.length for path in paths)
        tracks = [Path(pursued(path.poses), 0) for path in paths]
        rooms = [
            np.mean([min(planner.clearance(p), 0.7) for p in each]) for each in (paths, tracks)
        ]
        gentle = np.mean([each.max(initial=0) <= 20 for each in angles])
        turning = np.concatenate(angles).sum() / length
        means.append(
            [
                f"{length / count:.1f}",
                *map("{:.2f}".format, rooms),
                f"{turning:.0f}",
                f"{gentle:.0%}",
            ]
        )
        costs.append(np.array([cost_along(grid, planner.cell_costs, p.poses) for p in paths]))
    cells = [" / ".join(pair) for pair in zip(*means, strict=True)]
    return f"| {name} | {' | '.join(cells)} | {(costs[1] / costs[0]).max():.3f} |"
