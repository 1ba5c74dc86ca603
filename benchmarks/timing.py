"""Measurements, and their tables."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from tqdm import tqdm


@dataclass
class Row:
    what: str
    map_name: str
    seconds: list[float]
    peer: str = ""
    peer_seconds: list[float] | None = None

    @property
    def ratio(self) -> float:
        return float(np.mean(self.peer_seconds) / np.mean(self.seconds)) if self.peer_seconds else 0


def time_each(call: Callable[..., Any], cases: Iterable[Any], label: str) -> list[float]:
    """One call for each tuple of arguments. No case is repeated, so no cache is flattered."""
    seconds = []
    for arguments in tqdm(cases, label, leave=False, disable=None):
        began = time.perf_counter()
        call(*arguments)
        seconds.append(time.perf_counter() - began)
    return seconds


def milliseconds(seconds: Any) -> str:
    return np.format_float_positional(1000 * seconds, 3, fractional=False, trim="-")


def table(rows: list[Row]) -> str:
    """Markdown, with a geometric mean under each group of ratios."""
    lines = ["| What | Map | Mean ms | Median | p95 | Against | Its mean ms | Ratio |"]
    lines.append("|---|---|--:|--:|--:|---|--:|--:|")
    order = list(dict.fromkeys(row.what for row in rows))
    for what, grouped in groupby(sorted(rows, key=lambda r: order.index(r.what)), lambda r: r.what):
        group = list(grouped)
        for row in group:
            ours = np.mean(row.seconds), np.median(row.seconds), np.quantile(row.seconds, 0.95)
            theirs = ["", ""]
            if row.peer_seconds:
                theirs = [milliseconds(np.mean(row.peer_seconds)), f"{row.ratio:.1f}x"]
            cells = [what, row.map_name, *map(milliseconds, ours), row.peer, *theirs]
            lines.append(f"| {' | '.join(cells)} |")
        if len(group) > 1 and group[0].peer:
            mean = np.exp(np.log([row.ratio for row in group]).mean())
            lines.append(f"| {what} | **geometric mean** | | | | | | **{mean:.1f}x** |")
    return "\n".join(lines)
