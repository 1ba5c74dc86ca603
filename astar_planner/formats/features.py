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

from astar_planner.errors import MapError
from astar_planner.formats.files import reading
from astar_planner.limits import MAX_GRAPH_FILE_BYTES

NOT_STATED = (None, "")  # an empty field of a GIS table


class Feature(NamedTuple):
    number: int
    geometry: dict[str, Any]
    properties: dict[str, Any]

    def fault(self, kind: str, error: Exception) -> MapError:
        names = [self.properties.get(key) for key in ("id", "name")]
        name = next((f" {reprlib.repr(each)}" for each in names if each not in NOT_STATED), "")
        return MapError(f"feature {self.number} ({kind}{name}): {error}")


@contextmanager
def features_of(path: str | os.PathLike[str]) -> Iterator[list[Feature]]:
    """Every fault, in the reading or in the block, becomes a MapError that names the file."""
    was_enabled = gc.isenabled()
    gc.disable()  # JSON holds no cycles, yet looking for them takes half the time of a large file
    try:
        with reading(path, MapError) as file:
            yield [
                Feature(place, _part(each, "geometry"), _part(each, "properties"))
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


def _part(feature: Any, key: str) -> dict[str, Any]:
    part = feature.get(key) if isinstance(feature, dict) else None
    return part if isinstance(part, dict) else {}
