import os

from support.skipping import skipped_module


def pytest_pycollect_makemodule(module_path, parent):
    if "GZ_PYTHON" not in os.environ:
        reason = "Gazebo is slow and needs setting up: use `make test-gazebo`"
        return skipped_module(module_path, parent, reason)
    return None
