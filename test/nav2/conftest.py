from importlib.util import find_spec

from support.skipping import skipped_module


def pytest_pycollect_makemodule(module_path, parent):
    if find_spec("nav2_msgs") is None:
        reason = "nav2_msgs is absent: use `make test-nav2`"
        return skipped_module(module_path, parent, reason)
    return None
