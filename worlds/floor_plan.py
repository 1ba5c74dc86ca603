"""Reads a floor plan as upright solids, from which both the map and the world are made."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

Point = tuple[float, float]
WALL_COLOUR = (0.93, 0.93, 0.9)


@dataclass(frozen=True)
class Solid:
    """Stands on the floor. `footprint` is (length, width), or (diameter,) for a cylinder."""

    kind: str
    pose: tuple[float, float, float]
    footprint: tuple[float, ...]
    height: float
    colour: tuple[float, ...]


@dataclass(frozen=True)
class FloorPlan:
    resolution: float
    outline: list[Point]
    solids: list[Solid]


def read_floor_plan(path: Path) -> FloorPlan:
    plan = yaml.safe_load(path.read_text())
    outer, inner, height = plan["outer_wall"], plan["inner_walls"], plan["wall_height"]
    outline = [(x, y) for x, y in outer["corners"]]
    solids: list[Solid] = []
    for start, end in zip(outline, outline[1:] + outline[:1], strict=True):
        solids += _wall(start, end, [], outer["thickness"], height)
    for wall in inner["walls"]:
        solids += _wall(wall["from"], wall["to"], wall.get("doors", []), inner["thickness"], height)
    for kind, furniture in plan["furniture"].items():
        solids += _furniture(kind, furniture)
    return FloorPlan(plan["resolution"], outline, solids)


def _wall(
    start: Point, end: Point, doors: list[Point], thickness: float, height: float
) -> Iterator[Solid]:
    """The pieces between the doors. The ends overshoot, so that corners are filled."""
    yaw = math.atan2(end[1] - start[1], end[0] - start[0])
    jambs = [middle + side * width / 2 for middle, width in sorted(doors) for side in (-1, 1)]
    edges = [-thickness / 2, *jambs, math.dist(start, end) + thickness / 2]
    for near, far in zip(edges[::2], edges[1::2], strict=True):
        middle = (near + far) / 2
        pose = start[0] + middle * math.cos(yaw), start[1] + middle * math.sin(yaw), yaw
        yield Solid("wall", pose, (far - near, thickness), height, WALL_COLOUR)


def _furniture(kind: str, furniture: dict[str, Any]) -> Iterator[Solid]:
    *footprint, height = furniture["size"]
    for place in furniture["places"]:
        x, y, degrees = [*place, 0][:3]
        pose = x, y, math.radians(degrees)
        yield Solid(kind, pose, tuple(footprint), height, tuple(furniture["colour"]))
