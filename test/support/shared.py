"""Public maps and graphs, which live outside the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("ASTAR_PLANNER_DATA", ROOT.parent / "shared"))


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"the public data is absent (set ASTAR_PLANNER_DATA): {relative}")
    return path
