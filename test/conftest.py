import os
from types import SimpleNamespace

import numba
import pytest

from astar_planner.search import deadline, landmarks


def _own_domain():
    """The workers of one run are children of one process, and number their domains from its id."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    number = os.getppid() + int(worker.removeprefix("gw")) if worker else os.getpid()
    return 10 + number % 90


# Set before rclpy loads, and inherited by every node: tests must never reach a real robot.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":  # which ignores that; later releases warn about this
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_DOMAIN_ID"] = str(_own_domain())
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["GZ_IP"] = "127.0.0.1"
os.environ["GZ_PARTITION"] = f"astar_planner_test_{os.getpid()}"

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


@pytest.fixture
def probe():
    from support.dds import Probe  # needs rclpy

    with Probe() as node:
        yield node
