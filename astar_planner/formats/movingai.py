"""MovingAI benchmark maps: 1 m cells, with the first line as row 0."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from astar_planner.errors import MapError
from astar_planner.model.grid import FREE, OCCUPIED, GridMap, check_size

PASSABLE, BLOCKED = b".GS", b"@OTW"
TERRAIN = PASSABLE + BLOCKED
TO_OCCUPANCY = bytes.maketrans(TERRAIN, bytes([FREE] * len(PASSABLE) + [OCCUPIED] * len(BLOCKED)))
HEADER_LINES = 4


def read_movingai(path: Path) -> GridMap:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = ((number, line.strip()) for number, line in enumerate(file, 1) if line.strip())
        height, width = _size(line for _, line in islice(lines, HEADER_LINES))
        check_size(height, width)
        rows = [_row(number, line, width) for number, line in islice(lines, height + 1)]
    if len(rows) != height:
        found = len(rows) if len(rows) < height else "more"
        raise MapError(f"height is {height} but there are {found} rows: make the two agree")
    return GridMap(np.frombuffer(b"".join(rows), np.int8).reshape(height, width), resolution=1.0)


def _size(header: Iterable[str]) -> tuple[int, int]:
    values = {key: "".join(rest) for key, *rest in (line.lower().split() for line in header)}
    height, width = values.get("height", ""), values.get("width", "")
    if not ("map" in values and height.isdecimal() and width.isdecimal()):
        raise MapError(
            "not a MovingAI map: it must begin with the lines "
            "'type octile', 'height ROWS', 'width COLUMNS' and 'map'"
        )
    return int(height), int(width)


def _row(number: int, line: str, width: int) -> bytes:
    cells = line.encode()
    if strange := cells.translate(None, delete=TERRAIN):
        raise MapError(
            f"line {number} holds {strange.decode()[0]!r}: use one of {PASSABLE.decode()!r} for "
            f"a free cell and one of {BLOCKED.decode()!r} for a blocked one"
        )
    if len(cells) != width:
        raise MapError(
            f"width is {width} but line {number} has {len(cells)} cells: make the two agree"
        )
    return cells.translate(TO_OCCUPANCY)
