"""Runs a node's callbacks on one thread, at a fraction of the cost of rclpy's executors.

Those wrap each callback in a task, and build a new wait set twice for it, which takes longer than
most plans. This calls plain functions, so it suits no node that has clients or coroutines.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

EVENT_PERIOD = 0.2  # QoS events are rare, and outnumber all else, so most rounds leave them out
KINDS = "subscription", "guard_condition", "timer", "service"


class Spinner:
    """A callback that raises is passed, with its entity, to `on_error`."""

    def __init__(self, node: Node, on_error: Callable[[Any, Exception], None]) -> None:
        self._node, self._on_error, self._events_due = node, on_error, 0.0
        self._wait_set_for = cache(rclpy_implementation.WaitSet)

    def spin_once(self, timeout: float) -> None:
        """Wait until something is ready, and run all that is."""
        node, events = self._node, []
        if (now := time.monotonic()) >= self._events_due:
            events, self._events_due = list(node.waitables), now + EVENT_PERIOD
        groups = [*map(list, (node.subscriptions, node.guards, node.timers, node.services))]
        sizes = *map(len, groups[:3]), 0, len(groups[3]), len(events)
        wait_set = self._wait_set_for(*sizes, node.context.handle)
        wait_set.clear_entities()
        for kind, entities in zip(KINDS, groups, strict=True):
            add = getattr(wait_set, f"add_{kind}")
            for entity in entities:
                add(entity.handle)
        for event in events:
            event.add_to_wait_set(wait_set)
        wait_set.wait(int(timeout * 1e9))

        ready: list[Any] = [(_run_event, event) for event in events if event.is_ready(wait_set)]
        for kind, entities, run in zip(KINDS, groups, RUNNERS, strict=True):
            if pointers := wait_set.get_ready_entities(kind):
                ready += [(run, each) for each in entities if each.handle.pointer in pointers]
        for run, entity in ready:
            try:
                run(entity)
            except InvalidHandle:  # an earlier callback destroyed it
                pass
            except Exception as error:
                self._on_error(entity, error)


def _run_subscription(subscription: Any) -> None:
    with subscription.handle:
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    if taken is not None:
        subscription.callback(taken[0])


def _run_guard(guard: Any) -> None:
    guard.callback()


def _run_timer(timer: Any) -> None:
    if timer.is_ready():
        timer.handle.call_timer()
        timer.callback()


def _run_service(service: Any) -> None:
    with service.handle:
        request, caller = service.handle.service_take_request(service.srv_type.Request)
    if caller is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), caller)


def _run_event(event: Any) -> None:
    with suppress(StopIteration):
        event.execute(event.take_data()).send(None)


RUNNERS = _run_subscription, _run_guard, _run_timer, _run_service
