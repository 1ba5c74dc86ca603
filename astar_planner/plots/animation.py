"""A* at work, as an animated GIF."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.plots.cells import CellImage, picture_of
from astar_planner.plots.picture import styled
from astar_planner.plots.search import (
    CLOSED,
    OPEN,
    SEARCH_TINTS,
    annotate_search,
    has_room_for_costs,
)
from astar_planner.plots.stops import HIGHLIGHTER, PEN, draw_stops
from astar_planner.search.grid import Exploration, sets_image

MOST_FRAMES = 40  # more are smoother, and slower to draw
NO_DITHER: Any = 0  # Image.Dither.NONE, which Pillow 9.0 lacks
SECONDS, SLOWEST_FRAME, LAST_FRAME = 5.0, 0.8, 3.0


@styled
def animate_search(
    name: str, planner: Planner, stops: Sequence[Sequence[float]], path: Path
) -> bytes:
    """Plans the `path` again, and draws each search at even numbers of expansions."""
    grid = planner.grid
    stride = math.ceil(path.expanded / MOST_FRAMES) or 1
    picture = picture_of(grid, path.poses[:, :2])
    is_annotated = has_room_for_costs(picture, grid)
    cells = CellImage(picture, planner, SEARCH_TINTS)
    line = picture.line(path.poses, "path", **(HIGHLIGHTER if is_annotated else PEN))
    draw_stops(picture, stops)
    title = f"{name}, heuristic {planner.settings.heuristic}:"
    ending = f"{title} {path.expanded:,} expanded, for a path of {path.length:.2f} m"
    picture.finish(ending)
    box = picture.figure.get_tightbbox(FigureCanvasAgg(picture.figure).get_renderer()).padded(0.1)
    finished: list[Exploration] = []
    frames: list[Image.Image] = []

    def add_frame(searches: list[Exploration], caption: str) -> None:
        cells.tint(sets_image(grid.shape, searches, CLOSED, OPEN))
        picture.entitle(caption)
        with picture.for_a_moment():
            if is_annotated:
                annotate_search(picture, grid, searches)
            frames.append(Image.open(io.BytesIO(picture.encoded_for(".tiff", box))).convert("RGB"))

    def watch(search: Exploration) -> None:
        before = sum(map(_closed_count, finished))
        for count in range(stride - before % stride, _closed_count(search) + 1, stride):
            assert search.after is not None
            add_frame([*finished, search.after(count)], f"{title} {before + count:,} expanded")
        finished.append(search)

    line.set_visible(False)
    planner.plan(stops[0], stops[-1], stops[1:-1], observer=watch)
    line.set_visible(True)
    add_frame(finished, ending)
    return _as_gif(frames)


def _closed_count(search: Exploration) -> int:
    return int(np.count_nonzero(~search.is_open))


def _as_gif(frames: list[Image.Image]) -> bytes:
    each = min(SECONDS / len(frames), SLOWEST_FRAME)
    durations = [round(1000 * seconds) for seconds in [each] * (len(frames) - 1) + [LAST_FRAME]]
    palette = frames[-1].quantize(255)  # one for all, or the colours flicker
    first, *others = (frame.quantize(palette=palette, dither=NO_DITHER) for frame in frames)
    encoded = io.BytesIO()
    first.save(encoded, "GIF", save_all=True, append_images=others, duration=durations, loop=0)
    return encoded.getvalue()
