from types import SimpleNamespace

import numba
import pytest

from astar_planner.core import deadline, landmarks

SEEDS_WITHOUT_JIT = (1, 2, 3)


@pytest.fixture(autouse=True)
def _less_work_without_the_jit(request, monkeypatch):
    """As plain Python, for coverage, the kernels are about a thousand times slower."""
    if numba.config.DISABLE_JIT:
        monkeypatch.setattr(landmarks, "LANDMARK_COUNTS", (2,))
        monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: 0.0))
        parameters = getattr(request.node, "callspec", None)
        if parameters and parameters.params.get("seed", 1) not in SEEDS_WITHOUT_JIT:
            pytest.skip("a few seeds are enough for coverage")
