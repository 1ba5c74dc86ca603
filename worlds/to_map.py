"""A floor plan as a ROS map."""

import math
from pathlib import Path

import matplotlib.path
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from worlds.floor_plan import FloorPlan, Solid

BORDER = 0.5
FREE_GREY, UNKNOWN_GREY, OCCUPIED_GREY = 254, 205, 0
ROUNDING = 1e-6  # a face that lies on a cell's edge does not reach into that cell

MAP_YAML = """\
# Made from worlds/{name} by `make world`. The robot starts at (0, 0).
image: {image}
mode: trinary
resolution: {resolution}
origin: [{x}, {y}, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def write_map(plan: FloorPlan, path: Path) -> None:
    """Write the YAML file `path`, and its image beside it."""
    low, high = np.min(plan.outline, axis=0) - BORDER, np.max(plan.outline, axis=0) + BORDER
    cols, rows = np.rint((high - low) / plan.resolution).astype(int)
    x, y = np.meshgrid(
        low[0] + (np.arange(cols) + 0.5) * plan.resolution,
        low[1] + (np.arange(rows) + 0.5) * plan.resolution,
    )
    indoors = matplotlib.path.Path(plan.outline).contains_points(np.c_[x.ravel(), y.ravel()])
    greys = np.where(indoors, FREE_GREY, UNKNOWN_GREY).astype(np.uint8).reshape(rows, cols)
    for solid in plan.solids:
        cells = _overlaps(solid, x, y, plan.resolution / 2 - ROUNDING)
        greys[cells] = OCCUPIED_GREY
        if solid.kind != "wall":  # a mapping robot sees only the outside of furniture
            greys[_interior(cells)] = UNKNOWN_GREY

    image = path.with_suffix(".png")
    Image.fromarray(greys[::-1]).save(image, optimize=True)
    path.write_text(
        MAP_YAML.format(
            name=path.name, image=image.name, resolution=plan.resolution, x=low[0], y=low[1]
        )
    )


def _overlaps(solid: Solid, x: NDArray, y: NDArray, half_cell: float) -> NDArray[np.bool_]:
    """Marks every cell, given by its centre, that holds any part of the solid."""
    x, y, yaw = x - solid.pose[0], y - solid.pose[1], solid.pose[2]
    if len(solid.footprint) == 1:
        gaps = np.maximum(np.abs([x, y]) - half_cell, 0)
        return np.hypot(*gaps) < solid.footprint[0] / 2
    cos, sin = math.cos(yaw), math.sin(yaw)
    reach = half_cell * (abs(cos) + abs(sin))
    length, width = solid.footprint
    along, across = np.abs(cos * x + sin * y), np.abs(cos * y - sin * x)
    return (along < length / 2 + reach) & (across < width / 2 + reach)


def _interior(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The marked cells whose eight neighbours are marked too."""
    return sliding_window_view(np.pad(cells, 1), (3, 3)).min(axis=(2, 3))
