"""A map's cells in a picture: walls, inflation, and tints that lie over the floor."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb
from matplotlib.transforms import Affine2D

from astar_planner.costmap.cost_model import COSTMAP_INSCRIBED, obstacle_threshold
from astar_planner.model.arrays import Array
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN_OCCUPANCY, GridMap
from astar_planner.planning.planner import Planner
from astar_planner.plots.picture import INK, Picture

FLOOR, COSTLY, MARGIN = "#ffffff", "#fbdca8", "#eeb48a"
UNSEEN, KEEPOUT, WALL = "#dfe3e8", "#c76a85", INK
TINT_STRENGTH = 0.65  # more would hide the inflation below
LARGEST_CELL_PIXELS = 130  # keeps a tiny map from filling the sheet

Tint = tuple[str, str]  # a colour, and its name in the legend


def picture_of(grid: GridMap, places: Array, border: float | None = None) -> Picture:
    """Shows the map and the `places`, except those so far off it that the map would be a dot.

    With a `border`, it shows only that much of the map round them.
    """
    left, right, bottom, top = grid.extent()
    reach = max(right - left, top - bottom)
    near = (abs(places - ((left + right) / 2, (bottom + top) / 2)) <= 1.5 * reach).all(axis=1)
    corners = grid.known_corners()
    places = places[near]
    if border is not None and len(places):
        corners = np.vstack([places - border, places + border])
    fits = ((places >= corners.min(axis=0)) & (places <= corners.max(axis=0))).all()
    scale = LARGEST_CELL_PIXELS / grid.resolution
    return Picture(np.vstack([corners, places]), padding=0 if fits else 0.03, most_scale=scale)


class CellImage:
    """Blocks of cells at least a pixel wide, each showing its worst cell: no wall drops out."""

    def __init__(self, picture: Picture, planner: Planner, tints: Sequence[Tint] = ()) -> None:
        grid = planner.grid
        self._tints = tints
        slant = abs(math.cos(grid.origin[2])) + abs(math.sin(grid.origin[2]))
        self._step = step = math.ceil(slant / (picture.pixels_per_metre * grid.resolution))
        values = _greatest_in_blocks(planner.costmap().occupancy, step)
        if planner.settings.footprint:  # the margin is the base's alone, and the body may cover it
            values[values == COSTMAP_INSCRIBED] -= 1
        is_wall = _greatest_in_blocks(grid.occupancy, step) >= obstacle_threshold(planner.settings)
        self._colours = _colour_by_value()[values]
        self._is_floor = values != OCCUPIED
        self._colours[is_wall] = _bytes(WALL)

        for colour, label in tints:
            picture.explain(_mix(_bytes(FLOOR), colour, TINT_STRENGTH) / 255, label)
        for colour, label, shown in (
            (WALL, "obstacle", is_wall),
            (KEEPOUT, "keepout", (values == OCCUPIED) & ~is_wall),
            (MARGIN, "too close", values == COSTMAP_INSCRIBED),
            (COSTLY, "inflation", (values > FREE) & (values < COSTMAP_INSCRIBED)),
            (UNSEEN, "unknown", values == UNKNOWN_OCCUPANCY),
        ):
            if shown.any():
                picture.explain(colour, label)

        x, y, yaw = grid.origin
        to_world = Affine2D().scale(step * grid.resolution).rotate(yaw).translate(x, y)
        picture.axes.set_facecolor(UNSEEN)
        self._image = picture.axes.imshow(
            self._colours,
            origin="lower",
            extent=(0, values.shape[1], 0, values.shape[0]),
            interpolation="nearest",
            transform=to_world + picture.axes.transData,
        )

    def tint(self, marks: Array) -> None:
        """`marks[row, col]` is 0, or a place in the tints counted from 1."""
        colours = self._colours.copy()
        marks = _greatest_in_blocks(marks, self._step) * self._is_floor
        for number, (colour, _) in enumerate(self._tints, 1):
            colours[marks == number] = _mix(colours[marks == number], colour, TINT_STRENGTH)
        self._image.set_data(colours)

    def shade(self, values: Array, scale: ScalarMappable) -> None:
        """Colour the cells whose value is finite."""
        least = -_greatest_in_blocks(-values, self._step)
        colours = self._colours.copy()
        shown = np.isfinite(least) & self._is_floor
        colours[shown] = scale.to_rgba(least[shown], bytes=True)[:, :3]
        self._image.set_data(colours)


def _greatest_in_blocks(cells: Array, step: int) -> Array:
    for _axis in range(2):
        greatest = cells[::step].copy()
        for offset in range(1, min(step, len(cells))):
            rows = cells[offset::step]
            np.maximum(greatest[: len(rows)], rows, out=greatest[: len(rows)])
        cells = greatest.T
    return cells


def _colour_by_value() -> Array:
    """For the values of a costmap. Unknown, being -1, finds its colour at the end."""
    graded = _mix(_bytes(FLOOR), COSTLY, np.linspace(0, 1, COSTMAP_INSCRIBED)[:, None])
    return np.vstack([graded, _bytes(MARGIN), _bytes(KEEPOUT), _bytes(UNSEEN)])


def _mix(base: Array, colour: str, share: float | Array) -> Array:
    return np.rint(base * (1 - share) + _bytes(colour) * share).astype(np.uint8)


def _bytes(colour: str) -> Array:
    return np.rint(np.multiply(to_rgb(colour), 255)).astype(np.uint8)
