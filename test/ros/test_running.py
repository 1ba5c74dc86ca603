import logging

import pytest
from rclpy.logging import LoggingSeverity

from astar_planner.ros.io.running import forward_library_warnings


@pytest.mark.parametrize("level", [LoggingSeverity.INFO, LoggingSeverity.DEBUG])
def test_the_debug_level_shows_tracebacks(probe, capfd, monkeypatch, level):
    monkeypatch.setattr(logging.getLogger("astar_planner"), "handlers", [])
    forward_library_warnings(probe)
    probe.get_logger().set_level(level)
    try:
        raise KeyError("lost")
    except KeyError:
        logging.getLogger("astar_planner.replanning").debug("A search failed", exc_info=True)
    assert ("Traceback" in capfd.readouterr().err) == (level == LoggingSeverity.DEBUG)
