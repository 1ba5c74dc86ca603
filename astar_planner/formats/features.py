"""The features of a GeoJSON file, which may hold lanes, zones or both."""

import gc
import json
import math
import os
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astar_planner.errors import MapError
from astar_planner.formats.files import reading
from astar_planner.limits import MAX_GRAPH_FILE_BYTES
from astar_planner.model.arrays import Array, WorldPoints

NOT_STATED = (None, "")  # an empty field of a GIS table
LONGITUDE_AND_LATITUDE = (180, 90)
# Shorter lanes and zones are taken for degrees. It is a centimetre, or about a kilometre.
LEAST_SIZE_IN_METRES = 0.0099


class Feature(NamedTuple):
    number: int
    geometry: dict[str, Any]
    properties: dict[str, Any]  # those that are stated, by their names in lower case

    def fault(self, kind: str, error: Exception) -> MapError:
        names = [self.properties[key] for key in ("id", "name") if key in self.properties]
        name = f" {reprlib.repr(names[0])}" if names else ""
        return MapError(f"feature {self.number} ({kind}{name}): {error}")


@contextmanager
def features_of(path: str | os.PathLike[str]) -> Iterator[list[Feature]]:
    """Every fault, in the reading or in the block, becomes a MapError that names the file."""
    was_enabled = gc.isenabled()
    gc.disable()  # JSON holds no cycles, yet looking for them takes half the time of a large file
    try:
        with reading(path, MapError) as file:
            yield [
                Feature(place, _part(each, "geometry"), _properties(each))
                for place, each in enumerate(_read(file), 1)
            ]
    finally:
        if was_enabled:
            gc.enable()


def number(written: Any) -> float:
    """NaN for what is no number. A GIS table's text column holds its numbers in quotes."""
    try:
        return math.nan if isinstance(written, bool) else float(written)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def refuse_degrees(points: WorldPoints, sizes: Array) -> None:
    """`sizes` are those of the lanes or zones. A `crs` is no guide: Nav2's own are wrong."""
    sizes = sizes[sizes > 0]
    is_tiny = len(sizes) and np.median(sizes) < LEAST_SIZE_IN_METRES
    if is_tiny and (np.abs(points) <= LONGITUDE_AND_LATITUDE).all():
        x, y = points[0]
        raise MapError(
            f"its coordinates, such as [{x:g}, {y:g}], are degrees of longitude and latitude: "
            "they must be metres in the map's frame"
        )


def _read(file: Path) -> list[Any]:
    if file.stat().st_size > MAX_GRAPH_FILE_BYTES:
        raise MapError(f"past the limit of {MAX_GRAPH_FILE_BYTES:,} bytes for GeoJSON")
    try:
        root = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        raise MapError(
            f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}): "
            "lanes and zones are GeoJSON files"
        ) from None
    except (ValueError, RecursionError):
        raise MapError("not JSON text: save it as GeoJSON, in UTF-8") from None
    if isinstance(root, dict) and root.get("type") == "Feature":
        return [root]
    features = root.get("features") if isinstance(root, dict) else None
    if not isinstance(features, list):
        raise MapError("not a GeoJSON FeatureCollection: it needs a list of 'features'")
    return features


def _properties(feature: Any) -> dict[str, Any]:
    """Shapefiles and spreadsheets change the case of names. RFC 7946 puts the id outside them."""
    properties = {}
    for written, value in _part(feature, "properties").items():
        name = written.strip().lower()
        if value not in NOT_STATED and (name == written or name not in properties):
            properties[name] = value
    if isinstance(feature, dict) and feature.get("id") not in NOT_STATED:
        properties.setdefault("id", feature["id"])
    return properties


def _part(feature: Any, key: str) -> dict[str, Any]:
    part = feature.get(key) if isinstance(feature, dict) else None
    return part if isinstance(part, dict) else {}
