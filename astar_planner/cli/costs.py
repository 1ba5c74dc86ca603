"""`astar-planner costs`: the cost of the trip from each of many places to each of many others."""

import json
import logging
import math
import os
from argparse import Namespace
from contextlib import suppress
from typing import Any

import numpy as np
from tqdm import tqdm

from astar_planner.cli.inputs import allow_time, load_planner
from astar_planner.cli.outputs import output_file, write
from astar_planner.errors import StartBlockedError, StartOutsideMapError
from astar_planner.formats.tables import Places, costs_as_csv, load_places
from astar_planner.formats.text import printable
from astar_planner.model.arrays import Costs
from astar_planner.planning.planner import Planner

MOST_NAMED = 10
logger = logging.getLogger(__name__)


def run(arguments: Namespace) -> str:
    csv_file = output_file(arguments)
    starts, goals = load_places(arguments.starts), load_places(arguments.goals)
    planner = load_planner(
        arguments, [csv_file, arguments.plot], [arguments.starts, arguments.goals]
    )
    allow_time(planner, planner.settings.max_planning_time * len(starts.names))
    with _bar("costs", len(starts.names)) as bar:
        costs = planner.costs(starts.points, goals.points, progress=lambda n: bar.update(n - bar.n))
    _warn("no goal can be reached from", starts, np.isinf(costs).all(axis=1))
    _warn("no start can reach", goals, np.isinf(costs).all(axis=0))

    if csv_file is not None:
        text = costs_as_csv(starts.names, goals.names, costs)
        write(csv_file, text.encode("ascii" if text.isascii() else "utf-8-sig"))  # for Excel
    if arguments.plot:
        from astar_planner.plots import draw_field  # Matplotlib is slow to import

        field = _nearest_field(planner, starts)
        picture = draw_field(os.path.basename(arguments.map), planner, field, starts, goals)
        write(arguments.plot, picture.encoded_for(arguments.plot))

    if arguments.json:
        rows = [[cost if cost < math.inf else None for cost in row] for row in costs.tolist()]
        return json.dumps({"from": starts.names, "to": goals.names, "costs": rows}, allow_nan=False)
    if csv_file is not None:
        return (
            f"{len(starts.names)} starts by {len(goals.names)} goals, "
            f"{np.isinf(costs).sum()} trips with no way: see {csv_file}"
        )
    if arguments.output is not None:
        return costs_as_csv(starts.names, goals.names, costs).rstrip("\n")
    return _as_text(starts, goals, costs)


def _bar(name: str, total: int) -> tqdm:
    """On stderr, if that is a terminal."""
    return tqdm(desc=name, total=total, unit=" starts", leave=False, disable=None)


def _warn(problem: str, places: Places, is_affected: Any) -> None:
    if names := [repr(places.names[index]) for index in np.flatnonzero(is_affected)]:
        more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
        logger.warning("%s %s%s: `plan` tells why", problem, ", ".join(names[:MOST_NAMED]), more)


def _nearest_field(planner: Planner, starts: Places) -> Costs:
    field = np.full(planner.grid.shape, np.inf)
    with _bar("picture", len(starts.points)) as bar:
        for point in starts.points:
            with suppress(StartBlockedError, StartOutsideMapError):
                np.minimum(field, planner.cost_field(point), out=field)
            bar.update()
    return field


def _as_text(starts: Places, goals: Places, costs: Costs) -> str:
    rows = [["", *map(printable, goals.names)]]
    for name, row in zip(starts.names, costs.tolist(), strict=True):
        rows.append([printable(name), *(f"{cost:.2f}" for cost in row)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
