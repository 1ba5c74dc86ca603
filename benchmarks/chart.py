"""The headline figures as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.timing import Row, milliseconds

BARS = {"`search`, no tables": "#9ecae1", "`plan` after `prepare`": "#4292c6"}
BARS["`search` after `prepare`"] = "#08519c"


def draw(rows: list[Row], file: Path) -> None:
    times = {(row.what, row.map_name): row for row in rows if row.what in BARS}
    maps = list(dict.fromkeys(name for _, name in times))
    figure = Figure(figsize=(8, 1.2 + 1.1 * len(maps)), layout="constrained")
    axes, places = figure.add_subplot(), np.arange(len(maps))
    first = [times[next(iter(BARS)), name] for name in maps]
    series = [(first[0].peer, "#bdbdbd", [np.mean(row.peer_seconds) for row in first])]
    for what, colour in BARS.items():
        series.append((what, colour, [np.mean(times[what, name].seconds) for name in maps]))
    for index, (what, colour, seconds) in enumerate(series):
        label = what.replace("`", "")
        bars = axes.barh(
            places + 0.21 * index, 1000 * np.array(seconds), 0.2, color=colour, label=label
        )
        axes.bar_label(bars, [milliseconds(each) for each in seconds], padding=3, fontsize=9)
    axes.set(
        xscale="log", xlabel="mean milliseconds a query", yticks=places + 0.3, yticklabels=maps
    )
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(file, dpi=110)
