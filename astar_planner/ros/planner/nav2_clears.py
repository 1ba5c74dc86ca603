"""Passes each clear of the global costmap on to Nav2, so that we know when it happens.

Nav2 announces a clear nowhere. The launch file moves its services aside, and gives us their names.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future

from astar_planner.replanning.sensing.clears import Clear
from astar_planner.ros.convert.messages import seconds
from astar_planner.ros.convert.nav2_fields import CLEAR_SERVICES, ENTIRE_CLEAR
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.io.spinner import Reply, serve_deferred, steady_timer

MOVED_TO = "global_costmap/global_costmap"  # the costmap node's private namespace
LOOK_PERIOD = 0.2  # seconds; bt_navigator waits only 1 s for a service by default


class ClearRelay:
    """Each service is offered once Nav2's is up, so a client that waits for it loses no request."""

    def __init__(self, node: Node, begin: Callable[[bool], Clear]) -> None:
        self._node = node
        self._begin = begin
        self.services: list[Any] = []
        self._clients = {
            name: node.create_client(service, f"{MOVED_TO}/{name}", qos_profile=BUSY_SERVICE)
            for name, service in CLEAR_SERVICES.items()
        }
        self._awaited = dict(self._clients)
        self._timer = steady_timer(node, LOOK_PERIOD, self._offer_services)

    def withdraw(self) -> None:
        self._timer.cancel()
        while self.services:
            self._node.destroy_service(self.services.pop())

    def offer(self) -> None:
        self.withdraw()
        self._awaited = dict(self._clients)
        self._timer.reset()

    def _offer_services(self) -> None:
        for name, client in list(self._awaited.items()):
            if client.service_is_ready():
                relay = partial(self._relay, client, name == ENTIRE_CLEAR)
                self.services.append(
                    serve_deferred(self._node, client.srv_type, f"~/{name}", relay)
                )
                del self._awaited[name]
        if not self._awaited:
            self._timer.cancel()

    def _relay(self, client: Client, is_entire: bool, request: Any, reply: Reply) -> None:
        clear = self._begin(is_entire)

        def on_answer(answer: Future) -> None:
            clear.done_by = seconds(self._node.get_clock().now().to_msg())
            reply(answer.result())

        client.call_async(request).add_done_callback(on_answer)
