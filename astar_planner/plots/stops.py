"""How a trip looks: the pen for its path, and marks for its start, via points and goal."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from astar_planner.plots.picture import Picture

PATH, START, GOAL = "#1663d6", "#14934a", "#d92638"
PEN: dict[str, Any] = {"color": PATH, "linewidth": 2.4, "solid_capstyle": "round", "zorder": 4}
# For a path over writing, which stays legible.
HIGHLIGHTER = PEN | {"linewidth": 9, "alpha": 0.3, "solid_capstyle": "butt"}
DOT: dict[str, Any] = {"linestyle": "", "markeredgecolor": "white", "zorder": 7}
RING: dict[str, Any] = DOT | {"marker": "o", "mfc": "none", "markeredgecolor": GOAL, "mew": 2.2}
MOST_NUMBERED_STOPS = 50


def draw_stops(picture: Picture, stops: Sequence[Sequence[float]]) -> None:
    start, *via, goal = stops
    picture.line(np.array([goal]), "goal", color=GOAL, marker="*", markersize=17, **DOT)
    if via:
        points = np.array([stop[:2] for stop in via])
        picture.line(points, "via", color=PATH, marker="D", markersize=8, **DOT)
    if 1 < len(via) <= MOST_NUMBERED_STOPS:
        for number, stop in enumerate(via, 1):
            picture.text(stop, number, (6, 6), color=PATH, weight="bold", zorder=8)
    picture.line(np.array([start]), "start", color=START, marker="o", markersize=11, **DOT)
    for pose, colour in ((start, START), (goal, GOAL)):
        if len(pose) == 3:
            heading = np.array([[np.cos(pose[2]), np.sin(pose[2])]])
            picture.arrows(np.array([pose[:2]]), heading, 38, width=3.5, color=colour, zorder=6)
