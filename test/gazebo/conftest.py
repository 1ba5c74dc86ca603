import os

import pytest


def pytest_pycollect_makemodule():
    if "GZ_PYTHON" not in os.environ:
        pytest.skip("Gazebo is slow and needs setting up: use `make test-gazebo`")
