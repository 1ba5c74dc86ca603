"""What collision checks need to know of a robot's shape, worked out once."""

import math
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from astar_planner.footprint import depths, vertices_of
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Point
from astar_planner.settings import Settings

# More of each follow the body more closely, and slow every step's check.
MOST_DISCS = 16
PROBES = 24
DISCS_PER_WIDTH = 1.7
COMFORT = 0.15  # metres beyond the hard margin, within which the body counts as squeezed
LOOK_AHEAD = 0.2  # metres more that the distance field covers, so that checks can skip steps


class Outline(NamedTuple):
    """In the base frame. A round robot is one vertex, with its radius as the margin."""

    vertices: Array
    discs: Array  # x, y and radius; together they cover the body
    probes: Array  # points round the outline
    box: tuple[float, float, float, float]  # the middle of the bounding box, and half its sides
    reach: float  # from the base to the farthest vertex or disc's centre
    anchor: Point  # the centre of the body's widest disc
    anchor_radius: float


def outline_of(settings: Settings, resolution: float) -> Outline:
    """In cells."""
    return _outline(settings.footprint, resolution)


def field_reach(settings: Settings, resolution: float) -> float:
    """How many cells the distance field must cover for a search over poses."""
    widest = outline_of(settings, resolution).discs[:, 2].max()
    return widest + (settings.margin + COMFORT + LOOK_AHEAD) / resolution + 2


@lru_cache(maxsize=16)
def _outline(footprint: str, resolution: float) -> Outline:
    if not footprint:
        return Outline(
            vertices=np.zeros((1, 2)),
            discs=np.zeros((1, 3)),
            probes=np.zeros((1, 2)),
            box=(0.0, 0.0, 0.0, 0.0),
            reach=0.0,
            anchor=(0.0, 0.0),
            anchor_radius=0.0,
        )
    vertices = vertices_of(footprint) / resolution
    low, size = vertices.min(axis=0), np.ptp(vertices, axis=0)
    counts = np.ones(2, int)
    counts[size.argmax()] = min(math.ceil(DISCS_PER_WIDTH * size.max() / size.min()), MOST_DISCS)
    centres = low + size * (np.argwhere(np.ones(counts)) + 0.5) / counts
    covering = np.full(len(centres), math.hypot(*size / counts) / 2)
    discs = np.ascontiguousarray(np.column_stack([centres, covering]))
    reach = np.hypot(*np.concatenate([vertices, centres]).T).max()
    box = tuple(np.concatenate([low + size / 2, size / 2]).tolist())
    return Outline(
        vertices, discs, _probes(vertices), box, float(reach), *_widest_disc(vertices, low, size)
    )


def _probes(vertices: Array) -> Array:
    """Evenly along each edge, from its first vertex."""
    edges = np.roll(vertices, -1, axis=0) - vertices
    lengths = np.hypot(*edges.T)
    counts = np.ceil(PROBES * lengths / lengths.sum() - 0.5).clip(1).astype(int)
    probes = np.concatenate(
        list(map(np.linspace, vertices, vertices + edges, counts, repeat(False)))
    )
    return np.ascontiguousarray(probes[:: max(len(probes) // PROBES, 1)])


def _widest_disc(vertices: Array, low: Array, size: Array) -> tuple[Point, float]:
    """Of those that are about as wide as any, the nearest to the base."""
    points = np.concatenate([[(0.0, 0.0)], low + size * np.argwhere(np.ones((41, 41))) / 40])
    radii = depths(vertices, points)
    best = np.where(radii >= radii.max() - 1e-9, np.hypot(*points.T), np.inf).argmin()
    return (points.item(best, 0), points.item(best, 1)), radii.item(best)
