"""A service whose replies are sent later, from any thread, or never."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from astar_planner.ros.io.qos import BUSY_SERVICE

Reply = Callable[[Any], None]


def serve_deferred(
    node: Node, service_type: Any, name: str, on_request: Callable[[Any, Reply], None]
) -> None:
    """`on_request` gets the request, and the function that sends its reply."""
    service = node.create_service(
        service_type, name, lambda request, _response: request, qos_profile=BUSY_SERVICE
    )
    send = service.send_response
    # The spinner calls this with what the callback returned, and the caller's identity.
    service.send_response = lambda request, caller: on_request(
        request, partial(_reply, node, send, caller)
    )


def _reply(node: Node, send: Callable[[Any, Any], None], caller: Any, response: Any) -> None:
    try:
        send(response, caller)
    except RuntimeError as error:
        node.get_logger().warning(f"A reply was lost: {error}", throttle_duration_sec=1)
