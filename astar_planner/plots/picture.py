"""A sheet of known scale, with axes in metres, a title and a legend."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from astar_planner.model.arrays import Array

DPI = 130
WIDEST, TALLEST = 10.0, 8.5  # inches, of the axes
MOST_ELONGATED = 6.0  # a thinner sheet has no room for its labels
INK, FAINT_INK = "#22272e", "#6b7480"
# Starts from the defaults, so that a user's matplotlibrc cannot switch on TeX, say.
STYLE: list[Any] = [
    "default",
    {
        "font.size": 9,
        "text.color": INK,
        "axes.edgecolor": "#c3c8cf",
        "axes.labelcolor": FAINT_INK,
        "axes.formatter.useoffset": False,
        "xtick.color": FAINT_INK,
        "ytick.color": FAINT_INK,
        "agg.path.chunksize": 10_000,  # the renderer refuses a very long line in one piece
    },
]
styled = style.context(STYLE)


class Picture:
    """Shows the box around some `points`, N x 2, at `pixels_per_metre`."""

    def __init__(self, points: Array, padding: float = 0.0, most_scale: float = math.inf) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        longest = (high - low).max() or 1.0
        span = np.maximum(high - low, longest / MOST_ELONGATED) + 2 * padding * longest
        self.pixels_per_metre: float = min(*(np.array([WIDEST, TALLEST]) * DPI / span), most_scale)
        self.figure = Figure(figsize=tuple(span * self.pixels_per_metre / DPI), dpi=DPI)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        (left, bottom), (right, top) = (low + high - span) / 2, (low + high + span) / 2
        self.axes.set(xlim=(left, right), ylim=(bottom, top), xlabel="x (m)", ylabel="y (m)")
        self.axes.spines[:].set_position(("outward", 0.8))  # clear of a wall at the map's edge
        self._legend: list[Artist] = []
        self._inches = max(self.figure.get_figwidth(), 6)  # of the title and the legend

    def line(self, points: Array, label: str = "", **look: Any) -> Line2D:
        """Draw a line or markers through `points`, N x 2 or more."""
        (line,) = self.axes.plot(points[:, 0], points[:, 1], label=label, **look)
        if label:
            self._legend.insert(0, line)  # what lies on top comes first
        return line

    def arrows(self, places: Array, directions: Array, pixels: float, **look: Any) -> None:
        """Arrows of one length on the sheet; `look` gives the width of their shafts in pixels."""
        x, y = (directions / np.hypot(*directions.T)[:, None]).T * pixels / DPI
        look["width"] /= DPI
        self.axes.quiver(
            *places.T, x, y, units="inches", scale_units="inches", scale=1, linewidth=0, **look
        )

    def text(
        self, place: Sequence[float], text: object, shift: Sequence[float], **look: Any
    ) -> None:
        """Write `shift` points away from a place."""
        self.axes.annotate(
            _printable(text),
            (place[0], place[1]),
            (shift[0], shift[1]),
            textcoords="offset points",
            parse_math=False,
            **look,
        )

    def explain(self, colour: Any, label: str, edge: str = "#c3c8cf") -> None:
        """Add a colour to the legend."""
        self._legend.append(Patch(facecolor=colour, edgecolor=edge, linewidth=0.5, label=label))

    def entitle(self, title: str) -> None:
        wrapped = textwrap.fill(_printable(title), int(self._inches * 12))
        self.axes.set_title(wrapped, loc="left", fontsize=11, parse_math=False)

    def finish(self, title: str) -> "Picture":
        self.entitle(title)
        rows = math.ceil(len(self._legend) / self._inches)
        self.axes.legend(
            handles=self._legend,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.42 / self.figure.get_figheight()),
            ncol=math.ceil(len(self._legend) / rows),
            frameon=False,
            handlelength=1.5,
            handletextpad=0.5,
            columnspacing=1.4,
        )
        return self

    @contextmanager
    def for_a_moment(self) -> Iterator[None]:
        """What is drawn meanwhile is then taken away again."""
        earlier = set(self.axes.get_children())
        yield
        for artist in set(self.axes.get_children()) - earlier:
            artist.remove()

    @styled
    def encoded_for(self, file_name: str, box: Any = "tight") -> bytes:
        """The picture in the format that the name's suffix stands for."""
        encoded = io.BytesIO()
        suffix = file_name.rpartition(".")[2].lower()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            self.figure.savefig(encoded, format=suffix, dpi=DPI, bbox_inches=box)
        return encoded.getvalue()


def _printable(text: object) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in str(text))
