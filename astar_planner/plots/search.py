"""What A* saw: its open and closed sets and, where cells are large, their costs and parents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from astar_planner.model.grid import GridMap
from astar_planner.plots.picture import DPI, FAINT_INK, INK, Picture
from astar_planner.search.grid import Exploration

SEARCH_TINTS = (("#93bdee", "closed"), ("#7fd68f", "open"))
CLOSED, OPEN = 1, 2
LEGIBLE_CELL_PIXELS = 64
ARROW_IN_LEGEND: dict[str, Any] = {"marker": r"$\leftarrow$", "ms": 11, "mew": 0, "ls": ""}


def has_room_for_costs(picture: Picture, grid: GridMap) -> bool:
    return picture.pixels_per_metre * grid.resolution >= LEGIBLE_CELL_PIXELS


def annotate_search(picture: Picture, grid: GridMap, searches: Sequence[Exploration]) -> None:
    """Write F, G and H in each cell, with an arrow towards its parent."""
    pixels = picture.pixels_per_metre * grid.resolution
    _draw_cell_borders(picture, grid)
    records = {
        (row, col): (parent, g, h)
        for search in searches
        for (row, col), parent, g, h in zip(
            search.cells.tolist(), search.parents.tolist(), search.g, search.h, strict=True
        )
    }
    side = pixels * 72 / DPI  # in points
    size = min(side / 8.5, 9)
    inset = 0.44 * side
    children = []
    parents = []
    for cell, (parent, g, h) in records.items():
        centre = grid.centre_of(cell)
        for text, shift, look in (
            (f"F {g + h:.2f}", (-inset, inset), {"va": "top", "weight": "bold"}),
            (f"G {g:.2f}", (-inset, -inset), {"va": "baseline"}),
            (f"H {h:.2f}", (inset, -inset), {"va": "baseline", "ha": "right"}),
        ):
            picture.text(centre, text, shift, color=INK, fontsize=size, zorder=8, **look)
        if tuple(parent) != cell:
            children.append(centre)
            parents.append(grid.centre_of(parent))
    if children:
        places = np.array(children)
        directions = np.subtract(parents, children)
        picture.arrows(
            places, directions, 0.3 * pixels, width=pixels / 45, pivot="mid", color=INK, zorder=5
        )
        picture.line(np.empty((0, 2)), "to parent", color=INK, **ARROW_IN_LEGEND)


def _draw_cell_borders(picture: Picture, grid: GridMap) -> None:
    rows, cols = grid.shape
    gap = (np.nan, np.nan)
    ends = [point for row in range(rows + 1) for point in ((0, row), (cols, row), gap)]
    ends += [point for col in range(cols + 1) for point in ((col, 0), (col, rows), gap)]
    borders = np.column_stack(grid.to_world(*np.array(ends).T))
    picture.line(borders, color=FAINT_INK, linewidth=0.5, alpha=0.5)
