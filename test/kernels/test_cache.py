"""Each case is a new process, on a copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from astar_planner.kernels.poses.link_smoothing import nudge, price, skip_links
from astar_planner.planning import warm_up
from support.shared import ROOT

pytestmark = pytest.mark.compiled

# `segment_cost` is in one file, and the `distance` that it calls in another.
PROGRAM = """
import numpy as np
from astar_planner.kernels.collision.line_of_sight import DiscChecker, segment_cost
cells = np.full(25, 32, np.int16), np.zeros(25, np.uint8), np.zeros((5, 5), np.uint8)
cost = segment_cost(DiscChecker(*cells, 96, 0.1, 3), (0.25, 0.5), (0.5, 0.5))
print(cost, "compiled" if segment_cost.stats.cache_misses else "loaded")
"""


@pytest.fixture
def start(tmp_path):
    shutil.copytree(ROOT / "astar_planner", tmp_path / "astar_planner")

    def run(cache=tmp_path / "cache", **variables):
        env = {**os.environ, "NUMBA_CACHE_DIR": str(cache), "NUMBA_BOUNDSCHECK": "0", **variables}
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).strip()

    assert run() == "0.25 compiled"
    return run


@pytest.mark.slow
def test_a_second_start_compiles_nothing_unless_the_options_differ(start):
    assert start() == "0.25 loaded"
    assert start(NUMBA_BOUNDSCHECK="1") == "0.25 compiled"


def test_an_upgrade_never_runs_stale_kernels(start, tmp_path):
    callee = tmp_path / "astar_planner/kernels/polyline.py"
    callee.write_text(callee.read_text().replace("return math.sqrt(", "return 2 * math.sqrt("))
    assert start() == "0.5 compiled"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-99] + bytes(99)])
@pytest.mark.slow
def test_a_damaged_cache_is_replaced(start, tmp_path, damage):
    for file in (tmp_path / "cache").glob("*/*/*"):
        file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == ["0.25 compiled", "0.25 loaded"]


@pytest.mark.slow
def test_an_unwritable_cache_only_costs_time(start, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside it
    output = start(cache=tmp_path / "file" / "cache")
    assert output.startswith("0.25 compiled")
    assert "NUMBA_CACHE_DIR" in output


def test_a_shaped_first_start_gets_help_though_other_kernels_are_cached(tmp_path, monkeypatch):
    (tmp_path / "costmap.inflation.inflate-0").touch()
    monkeypatch.setattr(warm_up, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(warm_up, "HELPER", f"open({str(tmp_path / 'helped')!r}, 'w')")
    warm_up.warm_up_plans(warm_up.SHAPED)
    assert (tmp_path / "helped").exists()


def test_the_helper_compiles_the_very_kernels_that_a_plan_needs():
    warm_up.warm_up_plans(warm_up.SHAPED)
    warm_up.warm_up_beside_a_pose_search()
    assert [len(each.signatures) for each in (price, nudge, skip_links)] == [1, 1, 1]
