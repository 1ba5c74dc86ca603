from importlib.util import find_spec

from support.skipping import skipped_module


def pytest_pycollect_makemodule(module_path, parent):
    if find_spec("rclpy") is None:
        reason = "rclpy is absent: source ROS 2, or use `make test`"
        return skipped_module(module_path, parent, reason)
    return None
