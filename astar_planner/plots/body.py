"""A shaped robot's body along its path."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from astar_planner.model.arrays import Array, Poses
from astar_planner.model.outlines import outline_of, placed
from astar_planner.model.path import step_gears
from astar_planner.plots.picture import Picture
from astar_planner.plots.stops import PATH
from astar_planner.settings import Settings

BACKWARDS = "#8a2fc2"
# Closer bodies would hide the path, and sparser ones the swing.
MOST_BODIES = 150
LEAST_PIXELS_APART = 14
SHARE_APART = 0.45  # of the body's length


def draw_drive(picture: Picture, settings: Settings, poses: Poses) -> None:
    """The body at every stop, and at even steps of its farthest corner's way between them."""
    moves = np.diff(poses[:, :2] @ (1, 1j))
    turns = np.diff(np.unwrap(poses[:, 2]))
    directions = step_gears(poses)
    swept = np.append(0, (np.abs(moves) + np.abs(turns) * body_reach(settings)).cumsum())
    apart = max(
        SHARE_APART * np.ptp(outline_of(settings)[:, 0]),
        LEAST_PIXELS_APART / picture.pixels_per_metre,
        swept[-1] / MOST_BODIES,
    )
    stops = np.r_[0, 1 + np.flatnonzero(np.diff(directions)), len(moves)]
    # Counts bodies from stop to stop, with a whole number between any two.
    counts = np.append(0, np.maximum(np.rint(np.diff(swept[stops]) / apart), 1).cumsum())
    places = np.interp(np.arange(1, counts[-1]), counts, swept[stops])
    shown = np.searchsorted(swept, places - 1e-9)
    colours = [BACKWARDS if directions[index - 1] < 0 else PATH for index in shown]
    draw_bodies(picture, settings, poses[shown], colours, 0.6)

    if (is_reverse := directions < 0).any():
        is_shown = np.append(is_reverse, False) | np.append(False, is_reverse)
        stretches = np.where(is_shown[:, None], poses, math.nan)
        picture.line(stretches, "in reverse", color=BACKWARDS, linewidth=2.4, zorder=4.5)


def draw_bodies(
    picture: Picture, settings: Settings, poses: Array, colours: Sequence[str], width: float
) -> None:
    outline = outline_of(settings)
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


def body_reach(settings: Settings) -> float:
    return np.hypot(*outline_of(settings).T).max()
