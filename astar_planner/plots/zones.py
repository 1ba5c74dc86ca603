"""One-way and costly zones in a picture."""

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from astar_planner.model.arrays import WorldPoints
from astar_planner.model.zones import Zone, Zones
from astar_planner.plots.picture import Picture

ONE_WAY, COSTLY = "#06707c", "#b3541e"
ARROW_PIXELS, PIXELS_APART = 20, 48


def draw_zones(picture: Picture, zones: Zones) -> None:
    """Their costs already colour the cells, so this adds outlines and arrows."""
    one_way = [zone for zone in zones if zone.direction is not None]
    for own, colour, alpha, label in (
        (one_way, ONE_WAY, 0.14, "one-way"),
        ([zone for zone in zones if zone.direction is None], COSTLY, 0.06, "costly zone"),
    ):
        if own:
            rings = [ring for zone in own for ring in _wound(zone)]
            outlines = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
            fill = to_rgba(colour, alpha)
            picture.axes.add_artist(PathPatch(outlines, fc=fill, ec=colour, lw=0.9, zorder=1.5))
            picture.explain(fill, label, colour)
    if one_way:
        places = [zone.arrow_places(PIXELS_APART / picture.pixels_per_metre) for zone in one_way]
        yaws = np.repeat(np.array([zone.direction for zone in one_way]), list(map(len, places)))
        directions = np.column_stack([np.cos(yaws), np.sin(yaws)])
        look = {"width": 2, "headwidth": 4, "pivot": "mid", "color": ONE_WAY, "zorder": 2}
        picture.arrows(np.vstack(places), directions, ARROW_PIXELS, **look)


def _wound(zone: Zone) -> list[WorldPoints]:
    """Closed, with the holes running against the outline, which is how Matplotlib knows them."""
    rings = []
    for number, ring in enumerate(zone.rings):
        points = (ring - ring[0]) @ (1, 1j)
        is_anticlockwise = (points.conj() * np.roll(points, -1)).imag.sum() > 0
        closed = np.vstack([ring, ring[:1]])
        rings.append(closed if is_anticlockwise == (number == 0) else closed[::-1])
    return rings
