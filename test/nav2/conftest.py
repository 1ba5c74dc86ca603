from importlib.util import find_spec

import pytest


def pytest_pycollect_makemodule():
    if find_spec("nav2_msgs") is None:
        pytest.skip("nav2_msgs is absent: use `make test-nav2`")
