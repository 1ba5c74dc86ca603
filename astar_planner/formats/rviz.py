"""The view of a whole map in RViz, which the launch sets and the markers are sized for."""

from pathlib import Path
from typing import NamedTuple

import yaml

from astar_planner.errors import MapError
from astar_planner.formats.maps import load_map
from astar_planner.model.geometry import Point
from astar_planner.model.grid import GridMap

# In pixels, within planner.rviz's window
MAP_WIDTH = 980
MAP_HEIGHT = 640
CAPTION_HEIGHT = 130
PATH_WIDTH = 5
SMALLEST_PIXEL = 0.01  # metres; a mapper's first few cells need not fill the window
SAMPLES = 500  # along a map's side, to find its known part; more take longer


class View(NamedTuple):
    """The default is that of planner.rviz itself."""

    pixel: float = 0.025  # metres
    centre: Point = (0.0, 0.0)
    caption: Point = (0.0, 1.0)  # the middle of its lower edge


def view_of(grid: GridMap) -> View:
    corners = grid.known_corners(step=1 + max(grid.shape) // SAMPLES)
    left, bottom = corners.min(axis=0).tolist()
    right, top = corners.max(axis=0).tolist()
    pixel = max((right - left) / MAP_WIDTH, (top - bottom) / MAP_HEIGHT, SMALLEST_PIXEL)
    middle = (left + right) / 2
    return View(pixel, (middle, (bottom + top + CAPTION_HEIGHT * pixel) / 2), (middle, top))


def fitted_layout(layout_file: Path, map_file: str, mask_file: str) -> str:
    """The text of an RViz layout that suits those files. Either name may be empty."""
    try:
        view = view_of(load_map(map_file)) if map_file else View()
    except MapError:  # the map server says why, and ends the launch
        view = View()
    layout = yaml.safe_load(layout_file.read_text())
    manager = layout["Visualization Manager"]
    x, y = view.centre
    manager["Views"]["Current"].update(Scale=1 / view.pixel, X=x, Y=y)
    displays = {display["Name"]: display for display in manager["Displays"]}
    displays["Path"]["Line Width"] = PATH_WIDTH * view.pixel
    displays["Keepout"]["Enabled"] = bool(mask_file)
    return yaml.safe_dump(layout)
