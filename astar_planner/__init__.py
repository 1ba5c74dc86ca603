"""An exact, fast A* planner for occupancy grids and route graphs. Needs no ROS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from astar_planner.errors import (
    GoalBlockedError,
    GoalOutsideMapError,
    MapError,
    NoPathError,
    PlanningCancelledError,
    PlanningError,
    PlanningTimeoutError,
    StartBlockedError,
    StartOutsideMapError,
)
from astar_planner.settings import Settings

if TYPE_CHECKING:
    from astar_planner.formats.geojson import load_graph
    from astar_planner.formats.maps import load_map
    from astar_planner.formats.zones import load_zones
    from astar_planner.model.grid import GridMap
    from astar_planner.model.path import Path
    from astar_planner.model.zones import Zone, Zones
    from astar_planner.planning.planner import Planner
    from astar_planner.search.route_graph import RouteGraph

# Imported on first use, so that `--help` and the map server never wait for Numba.
_LAZY = {
    "GridMap": "model.grid",
    "Path": "model.path",
    "Planner": "planning.planner",
    "RouteGraph": "search.route_graph",
    "Zone": "model.zones",
    "Zones": "model.zones",
    "load_graph": "formats.geojson",
    "load_map": "formats.maps",
    "load_zones": "formats.zones",
}

__all__ = [
    "GoalBlockedError",
    "GoalOutsideMapError",
    "GridMap",
    "MapError",
    "NoPathError",
    "Path",
    "Planner",
    "PlanningCancelledError",
    "PlanningError",
    "PlanningTimeoutError",
    "RouteGraph",
    "Settings",
    "StartBlockedError",
    "StartOutsideMapError",
    "Zone",
    "Zones",
    "load_graph",
    "load_map",
    "load_zones",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
