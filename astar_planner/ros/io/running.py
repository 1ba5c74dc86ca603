"""Start a node, spin it, and end it cleanly on Ctrl-C or SIGTERM."""

import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

SIGNAL_POLL_PERIOD = 0.25


def forward_library_warnings(node: Any) -> None:
    """And its debug lines, with their tracebacks, which `--log-level debug` shows."""

    class ToNode(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno >= logging.WARNING:
                node.get_logger().warning(record.getMessage())
            else:
                node.get_logger().debug(self.format(record))

    library_logger = logging.getLogger("astar_planner")
    library_logger.setLevel(logging.DEBUG)
    library_logger.addHandler(ToNode())


def run_node(create_node: Callable[[], Any]) -> int:
    """Spin the node until a signal comes, and return the exit status.

    The context outlives `destroy_node`, so a node can publish its last words there.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))

    # Imported after the handlers are in place, since it takes a moment.
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from astar_planner.ros.convert.cdr import check_rclpy_version
    from astar_planner.ros.io.spinner import Spinner

    try:
        check_rclpy_version()
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = create_node()
    except (ValueError, RuntimeError) as error:  # rclpy's own, for a malformed parameter file
        rclpy.logging.get_logger("astar_planner").fatal(str(error))
        return 2
    spinner = Spinner(node, partial(_report, node))
    try:
        while not signals:
            spinner.spin_once(SIGNAL_POLL_PERIOD)
    finally:
        # `ros2 launch` repeats the signal, which must not interrupt the goodbye.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()
    if threading.active_count() > 1:
        # A compile cannot be interrupted, and finalising Python around one can crash.
        sys.stdout.flush()
        os._exit(0)
    return 0


def _report(node: Any, entity: Any, error: Exception) -> None:
    node.get_logger().error(f"A callback failed: {error!r}", throttle_duration_sec=1)
    node.get_logger().debug("".join(traceback.format_exception(error)))
    if hasattr(node, "on_lost_message") and hasattr(entity, "topic_name"):
        node.on_lost_message(entity.topic_name, error)
