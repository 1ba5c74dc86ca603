"""The cost of a cell, from its own value and its distance to the nearest obstacle."""

import math

import numpy as np

from astar_planner.costmap.outline import field_reach
from astar_planner.kernels import cells
from astar_planner.kernels.costmap.inflation import FLAG_BITS, CostModel
from astar_planner.kernels.costmap.layers import Legend
from astar_planner.limits import MAX_INFLATION_CELLS
from astar_planner.model.arrays import Array
from astar_planner.model.grid import OCCUPIED
from astar_planner.settings import Settings

COSTMAP_INSCRIBED = 99
ROUNDING = 1e-9  # cells; a centre exactly on a radius counts as on it, whatever floats say
COST_SETTINGS = (
    "robot_radius",
    "footprint",
    "footprint_padding",
    "minimum_turning_radius",
    "allow_reversing",
    "allow_sideways",
    "inflation_radius",
    "cost_scaling_factor",
    "cost_travel_multiplier",
    "occupied_threshold",
    "keepout_threshold",
    "allow_unknown",
    "map_is_costmap",
)


def obstacle_threshold(settings: Settings) -> int:
    return OCCUPIED if settings.map_is_costmap else settings.occupied_threshold


def legend_of(settings: Settings) -> Legend:
    inscribed = COSTMAP_INSCRIBED if settings.map_is_costmap else OCCUPIED + 1
    # Unknown cells that are allowed cost as much as any cell can.
    unknown, off_map = (100, 0) if settings.allow_unknown else (cells.UNKNOWN, cells.UNKNOWN)
    return Legend(obstacle_threshold(settings), inscribed, unknown, off_map)


def radii_in_cells(settings: Settings, resolution: float) -> tuple[float, float]:
    """How far the margin and the graded cost reach. ValueError if that is past the limit."""
    is_graded = settings.inflation_radius > settings.disc_radius and not settings.map_is_costmap
    radius = settings.disc_radius / resolution
    graded_to = settings.inflation_radius / resolution if is_graded else 0.0
    spans = {"robot_radius": radius, "inflation_radius": graded_to}
    if settings.is_shaped:
        spans["the robot's body"] = field_reach(settings, resolution)
    name = max(spans, key=spans.__getitem__)
    if spans[name] > MAX_INFLATION_CELLS:
        raise ValueError(
            f"{name} spans {spans[name]:.0f} cells of {resolution:g} m, past the limit of "
            f"{MAX_INFLATION_CELLS}: lower it or use a coarser map"
        )
    return radius, graded_to


def cost_model(settings: Settings, resolution: float) -> CostModel:
    radius, graded_to = radii_in_cells(settings, resolution)
    tight_to = radius + math.sqrt(0.5) + 1e-3
    measured_to = field_reach(settings, resolution) if settings.is_shaped else 0.0
    farthest = max(tight_to, graded_to, measured_to) + ROUNDING

    distance = np.sqrt(np.arange(int(4 * farthest**2) + 2)) / 2
    beyond_radius = np.maximum(distance - radius, 0) * resolution
    closeness = np.exp(-settings.cost_scaling_factor * beyond_radius)
    closeness *= (graded_to > 0) & (distance <= graded_to + ROUNDING)
    flags = cells.MARGIN * (distance < radius - ROUNDING) | cells.TIGHT * (distance <= tight_to)
    by_distance = _pack(closeness, flags, settings)

    code = np.arange(256)
    is_obstacle = code > cells.OBSTACLE
    by_code = _pack(code * (code <= OCCUPIED) / 100, cells.FORBIDDEN * is_obstacle, settings)
    return CostModel(by_code, by_distance, int(farthest + 0.5), keeps_distances=settings.is_shaped)


def _pack(closeness: Array, flags: Array, settings: Settings) -> Array:
    weight = np.rint(cells.BASE_WEIGHT * (1 + settings.cost_travel_multiplier * closeness))
    weight[flags & cells.BLOCKED != 0] = cells.IMPASSABLE
    return weight.astype(np.int32) << FLAG_BITS | flags.astype(np.int32)
