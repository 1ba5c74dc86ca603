"""`astar-planner plan`: a path on a map."""

import json
import math
import os
import time
from argparse import Namespace

from astar_planner.cli.inputs import allow_time, load_planner
from astar_planner.cli.outputs import output_file, write
from astar_planner.errors import PlanningError
from astar_planner.kernels.compiler import seconds_compiling
from astar_planner.model.path import Path
from astar_planner.planning.planner import FARTHEST_CLEARANCE, Planner
from astar_planner.planning.warm_up import warm_up_plans
from astar_planner.search.grid import Exploration


def run(arguments: Namespace) -> str:
    csv_file = output_file(arguments)
    if (arguments.show_search or arguments.zoom) and not arguments.plot:
        raise ValueError("--show-search and --zoom change a picture: add --plot FILE")
    planner = load_planner(arguments, outputs=[csv_file, arguments.plot, arguments.animate])
    if arguments.animate and planner.settings.is_shaped:
        raise ValueError("--animate shows a round robot's search over cells: use --show-search")

    searches: list[Exploration] = []
    observer = searches.append if arguments.show_search else None
    warm_up_plans(planner.settings, planner.route_graph is not None)  # no part of the plan's time
    began = _working_time()
    try:
        path = planner.plan(arguments.start, arguments.goal, arguments.via, observer=observer)
    except PlanningError as error:
        _plot(arguments, planner, error, searches)
        raise
    seconds = _working_time() - began

    if csv_file is not None:
        write(csv_file, f"{_as_csv(path)}\n".encode())
    _plot(arguments, planner, path, searches)
    if arguments.animate:
        _animate(arguments, planner, path)
    if arguments.output is not None and csv_file is None:
        return _as_csv(path)
    return (_as_json if arguments.json else _as_text)(planner, path, seconds)


def _working_time() -> float:
    return time.perf_counter() - seconds_compiling()


def _plot(
    arguments: Namespace,
    planner: Planner,
    outcome: Path | PlanningError,
    searches: list[Exploration],
) -> None:
    if arguments.plot:
        from astar_planner.plots import draw_plan  # Matplotlib is slow to import

        stops = [arguments.start, *arguments.via, arguments.goal]
        name = os.path.basename(arguments.map)
        picture = draw_plan(name, planner, stops, outcome, searches, arguments.zoom)
        write(arguments.plot, picture.encoded_for(arguments.plot))


def _animate(arguments: Namespace, planner: Planner, path: Path) -> None:
    from astar_planner.plots import animate_search

    allow_time(planner, math.inf)  # frames are drawn in mid-plan
    stops = [arguments.start, *arguments.via, arguments.goal]
    write(arguments.animate, animate_search(os.path.basename(arguments.map), planner, stops, path))


def _as_csv(path: Path) -> str:
    return "\n".join(["x,y,yaw", *(f"{x},{y},{yaw}" for x, y, yaw in path.poses.tolist())])


def _as_json(planner: Planner, path: Path, seconds: float) -> str:
    clearance = planner.clearance(path)
    result = {
        "length": path.length,
        "planning_time": seconds,
        "expanded": path.expanded,
        "clearance": clearance if math.isfinite(clearance) else None,
        "goal_offset": path.goal_offset,
        "via_indices": path.via_indices,
        "via_offsets": path.via_offsets,
        "poses": path.poses.tolist(),
    }
    return json.dumps(result, allow_nan=False)


def _as_text(planner: Planner, path: Path, seconds: float) -> str:
    clearance = planner.clearance(path)
    farthest = FARTHEST_CLEARANCE * planner.grid.resolution
    room = f"{clearance:.3f}" if math.isfinite(clearance) else f"over {farthest:g}"
    lines = [
        f"length           {path.length:.3f} m",
        f"poses            {len(path.poses)}",
        f"planning time    {1000 * seconds:.1f} ms",
        f"expanded         {path.expanded} nodes",
        f"least clearance  {room} m",
    ]
    names = [*(f"via {number}" for number in range(1, len(path.via_indices) + 1)), "goal"]
    stops = zip(names, (*path.via_indices, -1), (*path.via_offsets, path.goal_offset), strict=True)
    for name, index, offset in stops:
        if offset:
            x, y, _ = path.poses[index]
            lines.append(f"{name + ' moved':<17}{offset:.3f} m, to ({x:.3f}, {y:.3f})")
    return "\n".join(lines)
