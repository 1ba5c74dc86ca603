"""Start a node, spin it, and end it cleanly on Ctrl-C or SIGTERM."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

SIGNAL_POLL_PERIOD = 0.1


def forward_library_warnings(node: Any) -> None:
    class ToNode(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            node.get_logger().warning(record.getMessage())

    logging.getLogger("astar_planner").addHandler(ToNode(logging.WARNING))


def run_node(create_node: Callable[[], Any]) -> int:
    """Spin the node until a signal comes, and return the exit status.

    The context outlives `destroy_node`, so a node can publish its last words there.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))

    # Imported after the handlers are in place, since it takes a moment.
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = create_node()
    except (ValueError, RuntimeError) as error:  # rclpy's own, for a malformed parameter file
        rclpy.logging.get_logger("astar_planner").fatal(str(error))
        return 2
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not signals:
            try:
                executor.spin_once(timeout_sec=SIGNAL_POLL_PERIOD)
            except Exception as error:  # such as a reply to a client that has gone
                node.get_logger().error(f"A callback failed: {error!r}", throttle_duration_sec=1)
                _listen_again(node, error)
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


def _listen_again(node: Any, error: Exception) -> None:
    """If taking a message raises, rclpy leaves its whole callback group busy for ever."""
    for entity in (*node.subscriptions, *node.services):
        if entity._executor_event:
            entity._executor_event = False
            entity.callback_group.ending_execution(entity)
            if hasattr(node, "on_lost_message") and hasattr(entity, "topic_name"):
                node.on_lost_message(entity.topic_name, error)
