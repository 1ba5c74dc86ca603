"""A shaped robot's body along its path."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from astar_planner.model.arrays import Array, Poses
from astar_planner.model.outlines import drawn_outline, placed, poses_to_draw
from astar_planner.model.path import step_gears
from astar_planner.plots.picture import Picture
from astar_planner.plots.stops import PATH
from astar_planner.settings import Settings

BACKWARDS = "#8a2fc2"
LEAST_PIXELS_APART = 14  # closer bodies would hide the path


def draw_drive(picture: Picture, settings: Settings, poses: Poses) -> None:
    directions = step_gears(poses)
    shown = poses_to_draw(settings, poses, LEAST_PIXELS_APART / picture.pixels_per_metre)
    colours = [BACKWARDS if directions[index - 1] < 0 else PATH for index in shown]
    draw_bodies(picture, settings, poses[shown], colours, 0.6)

    if (is_reverse := directions < 0).any():
        is_shown = np.append(is_reverse, False) | np.append(False, is_reverse)
        stretches = np.where(is_shown[:, None], poses, math.nan)
        picture.line(stretches, "in reverse", color=BACKWARDS, linewidth=2.4, zorder=4.5)


def draw_bodies(
    picture: Picture, settings: Settings, poses: Array, colours: Sequence[str], width: float
) -> None:
    outline = drawn_outline(settings)
    if settings.polygon is None:  # a line from its centre shows where a round body faces
        outline = np.vstack([(0, 0), outline, outline[0]])
    bodies = PolyCollection(
        list(placed(outline, poses)),
        facecolors=[to_rgba(colour, 0.07 * width) for colour in colours],
        edgecolors=[to_rgba(colour, min(width, 1)) for colour in colours],
        linewidths=width,
        zorder=3 + width / 2,
    )
    picture.axes.add_collection(bodies, autolim=False)
