"""`astar-planner info`: what a map holds, and where the robot fits on it."""

import json
import os
from argparse import Namespace
from typing import Any

import numpy as np

from astar_planner.cli.inputs import load_planner
from astar_planner.cli.outputs import write
from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.model.arrays import Array
from astar_planner.model.grid import UNKNOWN_OCCUPANCY, GridMap
from astar_planner.planning.planner import Planner

LISTED_REGIONS = 5


def run(arguments: Namespace) -> str:
    planner = load_planner(arguments, outputs=[arguments.plot])
    regions = planner.regions()
    sizes = _region_sizes(regions)
    largest = [n for n in np.argsort(-sizes, kind="stable")[:LISTED_REGIONS].tolist() if sizes[n]]
    facts = _facts(planner) | {
        "region_count": int(np.count_nonzero(sizes)),
        "largest_regions": [_region(planner.grid, regions == number) for number in largest],
    }
    if arguments.plot:
        from astar_planner.plots import draw_regions  # Matplotlib is slow to import

        picture = draw_regions(os.path.basename(arguments.map), planner, regions, largest)
        write(arguments.plot, picture.encoded_for(arguments.plot))
    return json.dumps(facts, allow_nan=False) if arguments.json else _as_text(planner, facts)


def _facts(planner: Planner) -> dict[str, Any]:
    grid = planner.grid
    occupied = int(np.count_nonzero(grid.occupancy >= obstacle_threshold(planner.settings)))
    unknown = int(np.count_nonzero(grid.occupancy == UNKNOWN_OCCUPANCY))
    return {
        "width": grid.shape[1],
        "height": grid.shape[0],
        "resolution": grid.resolution,
        "origin": grid.origin,
        "extent": grid.extent(),
        "free": grid.occupancy.size - occupied - unknown,
        "occupied": occupied,
        "unknown": unknown,
    }


def _region_sizes(regions: Array) -> Array:
    """The cells of each region, by its number; 0 for number 0, the blocked cells."""
    # By runs of equal numbers, since bincount would widen a copy of the whole map.
    flat = regions.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    sizes = np.bincount(flat[starts], np.diff(starts, append=flat.size))
    sizes[0] = 0
    return sizes


def _region(grid: GridMap, inside: Array) -> dict[str, Any]:
    """Its size, and a point in it that can serve as a start or a goal."""
    rows = np.flatnonzero(inside.any(axis=1))
    row = rows.item(len(rows) // 2)
    cols = np.flatnonzero(inside[row])
    cells = int(np.count_nonzero(inside))
    point = grid.centre_of((row, cols.item(len(cols) // 2)))
    return {"cells": cells, "area": cells * grid.resolution**2, "point": point}


def _as_text(planner: Planner, facts: dict[str, Any]) -> str:
    grid = planner.grid
    graph = planner.route_graph
    lines = [
        "size      {width} x {height} cells of {resolution:g} m".format(**facts),
        "origin    x {:.3f}, y {:.3f}, yaw {:.3f}".format(*grid.origin),
        "extent    x {:.3f} to {:.3f}, y {:.3f} to {:.3f}".format(*grid.extent()),
    ]
    for kind in ("free", "occupied", "unknown"):
        lines.append(f"{kind:10}{facts[kind]} cells ({facts[kind] / grid.occupancy.size:.1%})")
    if graph:
        lines.append(f"lanes     {len(graph.ids)} nodes, {len(graph.costs)} edges")
    if planner.zones:
        one_way = sum(zone.direction is not None for zone in planner.zones)
        lines.append(f"zones     {len(planner.zones)}, of which {one_way} one-way")
    count = facts["region_count"]
    settings = planner.settings
    robot = "the body" if settings.footprint else f"a robot of radius {settings.robot_radius:g} m"
    lines.append(f"regions   {count} that {robot} can move in")
    for rank, region in enumerate(facts["largest_regions"], 1):
        x, y = region["point"]
        lines.append(f"  {rank}: {region['area']:.2f} m^2, such as at {x:.3f} {y:.3f}")
    if count > LISTED_REGIONS:
        lines.append(f"  and {count - LISTED_REGIONS} more")
    return "\n".join(lines)
