"""What callers pass to the planner, checked."""

import operator
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import MapError, PlanningError
from astar_planner.legs import explanations
from astar_planner.legs.endpoints import centre
from astar_planner.legs.leg import ANY_HEADING
from astar_planner.legs.world import World
from astar_planner.limits import MAX_STARTS_OR_GOALS
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.geometry import Stop, coordinates
from astar_planner.model.grid import Cell, GridMap
from astar_planner.model.zones import Zones


def located(
    world: World, name: str, given: Any, outside: type[PlanningError], blocked: type[PlanningError]
) -> tuple[Cell, int]:
    """A caller's cell as Python integers, and its region."""
    try:
        row, col = given
        cell = operator.index(row), operator.index(col)
    except (TypeError, ValueError):
        raise ValueError(f"the {name} must be a (row, col) of integers, not {given!r}") from None
    if not world.grid.contains(cell):
        rows, cols = world.grid.shape
        raise outside(f"the {name} {cell} is outside the map's {rows} rows and {cols} columns")
    if not (region := world.costmap.region_at(cell)):
        why = explanations.why_blocked(world, (*centre(cell), ANY_HEADING))
        raise blocked(f"the {name} cell {cell} is {why}")
    return cell, region


def checked_stops(name: str, given: Iterable[Sequence[float]]) -> list[Stop]:
    if not isinstance(given, Iterable):
        raise ValueError(f"the {name}s must be a sequence of points, not {given!r}")
    stops = list(islice(given, MAX_STARTS_OR_GOALS + 1))
    if len(stops) > MAX_STARTS_OR_GOALS:
        raise ValueError(f"the {name}s are past the limit of {MAX_STARTS_OR_GOALS:,} points")
    return [coordinates(f"{name}s[{index}]", stop) for index, stop in enumerate(stops)]


def checked_map(grid: Any) -> GridMap:
    if not isinstance(grid, GridMap):
        raise MapError(f"the map must be a GridMap, not {type(grid).__name__}: see load_map")
    return grid


def checked_zones(zones: Any) -> Zones | None:
    if not (zones is None or isinstance(zones, Zones)):
        raise MapError(f"zones must be Zones or None, not {type(zones).__name__}: see load_zones")
    return zones


def obstacle_points(points: ArrayLike) -> WorldPoints:
    given = np.array(points, float, ndmin=2)
    if not given.size:
        return NO_POINTS
    if given.ndim != 2 or given.shape[1] not in (2, 3):
        raise ValueError(f"obstacles must be N x 2 or N x 3, not an array of shape {given.shape}")
    return given[np.isfinite(given[:, :2]).all(axis=1), :2]
