"""Runs a node's callbacks on one thread, at a fraction of the cost of rclpy's executors.

Those wrap each callback in a task, and build a new wait set twice for it, which takes longer than
most plans. This calls plain functions, so it suits no node that has coroutines.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from astar_planner.ros.io.qos import BUSY_SERVICE

Reply = Callable[[Any], None]

EVENT_PERIOD = 0.2  # QoS events are rare, and outnumber all else, so most rounds leave them out


class Spinner:
    """A callback that raises is passed, with its entity, to `on_error`.

    In each round a topic delivers all that it has, and a service serves one request. A flood of
    requests therefore cannot make TF fall behind.
    """

    def __init__(self, node: Node, on_error: Callable[[Any, Exception], None]) -> None:
        self._node = node
        self._on_error = on_error
        self._events_due = 0.0
        self._wait_set_for = cache(rclpy_implementation.WaitSet)
        self._requests: defaultdict[Any, deque] = defaultdict(deque)  # by service
        self._runners: dict[str, Callable[[Any], None]] = {
            "subscription": _run_subscription,
            "guard_condition": _run_guard,
            "timer": _run_timer,
            "client": _run_client,
            "service": self._take_requests,
        }

    def spin_once(self, timeout: float) -> None:
        """Wait until something is ready, and run all that is."""
        node = self._node
        # In the order of a wait set's sizes.
        by_kind: dict[str, list[Any]] = {
            "subscription": list(node.subscriptions),
            "guard_condition": list(node.guards),
            "timer": list(node.timers),
            "client": list(node.clients),
            "service": list(node.services),
        }
        events = self._due_events()
        wait_set = self._wait_set_for(*map(len, by_kind.values()), len(events), node.context.handle)
        wait_set.clear_entities()
        for kind, entities in by_kind.items():
            add = getattr(wait_set, f"add_{kind}")
            for entity in entities:
                add(entity.handle)
        for event in events:
            event.add_to_wait_set(wait_set)
        wait_set.wait(0 if any(self._requests.values()) else int(timeout * 1e9))

        ready: list[Any] = [(_run_event, event) for event in events if event.is_ready(wait_set)]
        for kind, entities in by_kind.items():
            if pointers := wait_set.get_ready_entities(kind):
                run = self._runners[kind]
                ready += [(run, each) for each in entities if each.handle.pointer in pointers]
        for run, entity in ready:
            self._run(run, entity)
        for service, requests in self._requests.items():
            if requests:
                self._run(self._serve_one, service)

    def _take_requests(self, service: Any) -> None:
        """All at once: Fast DDS blocks for 0.1 s on a reply if its client left before the take."""
        requests = self._requests[service]
        with service.handle:
            while len(requests) < service.qos_profile.depth:
                request, caller = service.handle.service_take_request(service.srv_type.Request)
                if caller is None:
                    break
                requests.append((request, caller))

    def _serve_one(self, service: Any) -> None:
        request, caller = self._requests[service].popleft()
        service.send_response(service.callback(request, service.srv_type.Response()), caller)

    def _due_events(self) -> list[Any]:
        now = time.monotonic()
        if now < self._events_due:
            return []
        self._events_due = now + EVENT_PERIOD
        return list(self._node.waitables)

    def _run(self, run: Callable[[Any], None], entity: Any) -> None:
        try:
            run(entity)
        except InvalidHandle:  # an earlier callback destroyed it
            pass
        except Exception as error:
            self._on_error(entity, error)


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Any:
    """A timer that runs on while a simulation is paused."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def serve_deferred(
    node: Node, service_type: Any, name: str, on_request: Callable[[Any, Reply], None]
) -> Any:
    """`on_request` gets the request, and a function that sends its reply, later or never."""
    service = node.create_service(
        service_type, name, lambda request, _response: request, qos_profile=BUSY_SERVICE
    )
    send = service.send_response
    # The spinner calls this with what the callback returned, and the caller's identity.
    service.send_response = lambda request, caller: on_request(
        request, partial(_reply, node, send, caller)
    )
    return service


def _reply(node: Node, send: Callable[[Any, Any], None], caller: Any, response: Any) -> None:
    try:
        send(response, caller)
    except RuntimeError as error:
        node.get_logger().warning(f"A reply was lost: {error}", throttle_duration_sec=1)


def _run_subscription(subscription: Any) -> None:
    for _ in range(max(subscription.qos_profile.depth, 1)):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            break
        message, _info = taken
        subscription.callback(message)


def _run_guard(guard: Any) -> None:
    guard.callback()


def _run_timer(timer: Any) -> None:
    if timer.is_ready():
        timer.handle.call_timer()
        timer.callback()


def _run_client(client: Any) -> None:
    with client.handle:
        header, response = client.handle.take_response(client.srv_type.Response)
    if header is not None:
        client.get_pending_request(header.request_id.sequence_number).set_result(response)


def _run_event(event: Any) -> None:
    with suppress(StopIteration):
        event.execute(event.take_data()).send(None)
