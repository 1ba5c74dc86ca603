"""The cost of getting to every cell, with named places."""

from collections.abc import Sequence

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from astar_planner.model.arrays import Costs, WorldPoints
from astar_planner.planning.planner import Planner
from astar_planner.plots.cells import CellImage, picture_of
from astar_planner.plots.picture import Picture, styled
from astar_planner.plots.route_graph import MOST_LABELS, draw_rules
from astar_planner.plots.stops import DOT, GOAL, START

Named = tuple[Sequence[str], WorldPoints]


@styled
def draw_field(name: str, planner: Planner, field: Costs, starts: Named, goals: Named) -> Picture:
    start_names, start_points = starts
    _, goal_points = goals
    picture = picture_of(planner.grid, np.vstack([start_points, goal_points]))
    highest = field.max(initial=planner.grid.resolution, where=np.isfinite(field))
    scale = ScalarMappable(Normalize(0, highest), "YlGnBu")
    CellImage(picture, planner).shade(field, scale)
    bar = picture.axes.inset_axes((1 + 0.15 / picture.figure.get_figwidth(), 0, 0.02, 1))
    picture.figure.colorbar(scale, cax=bar, label="cost (metres of open floor)")
    draw_rules(picture, planner)
    for (names, points), label, look in (
        (goals, "goal", {"color": GOAL, "marker": "*", "markersize": 13}),
        (starts, "start", {"color": START, "marker": "o", "markersize": 9}),
    ):
        picture.line(points, label, **DOT, **look)
        if len(names) <= MOST_LABELS:
            backing = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}
            for text, point in zip(names, points, strict=True):
                picture.text(point, text[:24], (7, 5), fontsize=8, bbox=backing, zorder=8)
    origin = start_names[0] if len(start_names) == 1 else "the nearest start"
    return picture.finish(f"{name}: the cost from {origin}")
