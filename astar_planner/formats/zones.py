"""Zones in GeoJSON: polygons with a `direction`, a `cost` or both."""

import math
import os
import reprlib
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from astar_planner.errors import MapError
from astar_planner.formats.features import Feature, features_of, number, refuse_degrees
from astar_planner.model.zones import Zone, Zones

RULES = "direction", "cost"


def load_zones(path: str | os.PathLike[str]) -> Zones:
    """Other features are ignored. Every fault is a MapError that names the file and the feature."""
    with features_of(path) as features:
        zones = Zones(zone for feature in features for zone in _zones_of(feature))
        if not zones:
            raise MapError("it has no zones: draw polygons, and give each a direction or a cost")
        refuse_degrees(zones.boxes.reshape(-1, 2), np.ptp(zones.boxes, axis=1).max(axis=1))
        return zones


def _zones_of(feature: Feature) -> list[Zone]:
    try:
        polygons = list(_polygons(feature.geometry))
        if not polygons:
            if "direction" in feature.properties and not feature.geometry:
                raise MapError("it has a direction but no geometry: draw its polygon")
            return []
        direction, cost = _rules(feature.properties)
        return [Zone(tuple(map(_ring, _list(rings))), direction, cost) for rings in polygons]
    except MapError as error:
        raise feature.fault("zone", error) from None


def _polygons(geometry: Any) -> Iterator[Any]:
    kind = geometry.get("type") if isinstance(geometry, dict) else None
    if kind == "Polygon":
        yield geometry.get("coordinates")
    elif kind == "MultiPolygon":
        yield from _list(geometry.get("coordinates"))
    elif kind == "GeometryCollection" and isinstance(geometry.get("geometries"), list):
        for part in geometry["geometries"]:
            yield from _polygons(part)


def _rules(stated: dict[str, Any]) -> tuple[float | None, int]:
    for rule in RULES:
        if rule not in stated and (slips := [key for key in stated if _is_slip(key, rule)]):
            raise MapError(f"it has the property {reprlib.repr(slips[0])}: did you mean {rule}?")
    if not stated.keys() & RULES:
        raise MapError("it has neither a direction nor a cost: give it one, or remove it")
    direction, cost = (number(stated[key]) if key in stated else None for key in RULES)
    if direction is not None and math.isnan(direction):
        raise MapError(
            f"direction must be a yaw in radians, not {reprlib.repr(stated['direction'])}"
        )
    if cost is not None and not (1 <= cost <= 100 or (cost == 0 and direction is not None)):
        raise MapError(f"cost must be from 1 to 100, not {reprlib.repr(stated['cost'])}")
    return direction, round(cost or 0)


def _is_slip(written: str, meant: str) -> bool:
    """One letter is wrong, missing, extra or misplaced, and not the first: `post` is a word."""
    if written[:1] != meant[0] or abs(len(written) - len(meant)) > 1:
        return False
    shared = sum(block.size for block in SequenceMatcher(a=written, b=meant).get_matching_blocks())
    return shared >= max(len(written), len(meant)) - 1


def _ring(written: Any) -> Any:
    corners = [_list(corner) for corner in _list(written)]
    return [(number(corner[0]), number(corner[1] if corner[1:] else None)) for corner in corners]


def _list(written: Any) -> list[Any]:
    if not (isinstance(written, list) and written):
        raise MapError(f"its coordinates must be rings of [x, y], but hold {reprlib.repr(written)}")
    return written
