from importlib.util import find_spec

import pytest


def pytest_pycollect_makemodule():
    if find_spec("rclpy") is None:
        pytest.skip("rclpy is absent: source ROS 2, or use `make test`")


@pytest.fixture
def probe():
    from support.dds import Probe

    with Probe() as node:
        yield node
