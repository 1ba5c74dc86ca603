"""A robot's outline: a simple polygon in its base frame, in metres."""

import ast
import json
import reprlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_VERTICES = 256
FARTHEST_VERTEX = 100.0
LEAST_AREA = 1e-9

Points = NDArray[np.float64]


def footprint_text(given: Any) -> str:
    """Nav2's text for a footprint given as text or as pairs. ValueError if it is no polygon."""
    if isinstance(given, str) and not given.strip():
        return ""
    try:
        pairs = np.array(_typed_lists(given) if isinstance(given, str) else given)
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        pairs = np.array(None)
    problem = _problem_with(pairs)
    if problem:
        raise ValueError(f"must be a polygon, [[x, y], ...], but {reprlib.repr(given)} {problem}")
    return json.dumps(pairs.astype(float).tolist())


@lru_cache(maxsize=16)
def vertices_of(text: str) -> Points:
    """Read-only, and without repeated points."""
    vertices = _without_repeats(np.array(json.loads(text)))
    vertices.flags.writeable = False
    return vertices


def depths(vertices: Points, points: Points) -> NDArray[np.float64]:
    """Each point's distance from the outline, negative outside it."""
    edges = np.roll(vertices, -1, axis=0) - vertices
    offsets = points[:, None] - vertices
    shares = ((offsets * edges).sum(axis=2) / (edges * edges).sum(axis=1)).clip(0, 1)
    gaps = np.linalg.norm(offsets - shares[..., None] * edges, axis=2).min(axis=1)
    return np.where(encloses(vertices, points), gaps, -gaps)


def encloses(vertices: Points, points: Points) -> NDArray[np.bool_]:
    """For each point, whether a ray from it crosses the outline an odd number of times."""
    edges = np.roll(vertices, -1, axis=0) - vertices
    offsets = points[:, None] - vertices
    above = offsets[..., 1] < 0
    crossings = (above != np.roll(above, -1, axis=1)) & ((_cross(edges, offsets) < 0) == above)
    return crossings.sum(axis=1) % 2 == 1


def _typed_lists(text: str) -> Any:
    """People write `.3`, `1.`, `+0.3` and trailing commas, which Python takes and JSON does not."""
    return ast.literal_eval(" ".join(text.split()).replace("\N{MINUS SIGN}", "-"))


def _problem_with(pairs: NDArray[Any]) -> str:
    if not pairs.size:
        return 'is empty (for a round robot, give "" and robot_radius)'
    if pairs.dtype.kind not in "iuf" or pairs.ndim != 2 or pairs.shape[1] != 2:
        return "is not a list of pairs of numbers"
    if len(pairs) > MOST_VERTICES:
        return f"is past the limit of {MOST_VERTICES} points"
    if not (np.abs(pairs) <= FARTHEST_VERTEX).all():
        return f"has a number that is not finite and within {FARTHEST_VERTEX:g} m"
    vertices = _without_repeats(pairs.astype(float))
    if len(vertices) < 3:
        return "has fewer than 3 different points"
    if _crosses_itself(vertices):
        return "crosses itself: list the points in order round the body"
    if abs(_cross(vertices, np.roll(vertices, -1, axis=0)).sum()) < 2 * LEAST_AREA:
        return "has no area"
    return ""


def _without_repeats(points: Points) -> Points:
    return points[np.hypot(*(points - np.roll(points, -1, axis=0)).T) > 1e-9]


def _crosses_itself(vertices: Points) -> bool:
    """Whether two edges that are not neighbours have a point in common."""
    first, second = np.triu_indices(len(vertices), 2)
    apart = second - first < len(vertices) - 1
    ends = np.roll(vertices, -1, axis=0)
    (a, b), (c, d) = ((vertices[each[apart]], ends[each[apart]]) for each in (first, second))
    straddle = _cross(b - a, c - a) * _cross(b - a, d - a) <= 0
    straddle &= _cross(d - c, a - c) * _cross(d - c, b - c) <= 0
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return bool((straddle & (low <= high).all(axis=1)).any())


def _cross(a: Points, b: Points) -> NDArray[np.float64]:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
