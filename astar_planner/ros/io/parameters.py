"""The fields of a settings class as checked ROS parameters, and the parameters of other nodes."""

import math
import re
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rcl_interfaces.msg import SetParametersResult as Result
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.task import Future

from astar_planner.formats.parameter_checks import check_file
from astar_planner.formats.parameter_file import check_name
from astar_planner.options import Checked, Option

Values = TypeVar("Values", bound=Checked)

REREAD_PERIOD = 3.0  # seconds; an event or an answer can be lost


class Parameters(Generic[Values]):
    """Keeps `values` in step with the node's parameters.

    `on_change` sees new values before they count, and may refuse them with a ValueError. `kind` is
    the name that the node has unless it is renamed.
    """

    def __init__(
        self,
        node: Node,
        settings_class: type[Values],
        on_change: Callable[[Values], None] = lambda _values: None,
        kind: str = "",
    ) -> None:
        given = {}
        for name, option in settings_class.options().items():
            default = list(option.default) if isinstance(option.default, tuple) else option.default
            try:
                given[name] = node.declare_parameter(name, default, _describe(option)).value
            except ParameterException:
                raise ValueError(f"{name} must be {option.expects}") from None
        _refuse_mistakes(node, kind or node.get_name(), list(given))
        self.values = settings_class(**given)
        self.own = {name: given[name] for name in node._parameter_overrides if name in given}
        self._node = node
        self._on_change = on_change
        node.add_on_set_parameters_callback(self._apply)

    def follow(self, values: dict[str, Any]) -> None:
        """Set those that are not the user's `own`. ValueError if they are refused."""
        own = self.own
        changes = [
            Parameter(name, value=value)
            for name, value in values.items()
            if name not in own and value != getattr(self.values, name)
        ]
        if changes and not (result := self._node.set_parameters_atomically(changes)).successful:
            raise ValueError(result.reason)
        self.own = own

    def _apply(self, parameters: list[Parameter]) -> Result:
        known = self.values.options()
        changes = {each.name: each.value for each in parameters if each.name in known}
        try:
            values = replace(self.values, **changes)
            if values != self.values:
                self._on_change(values)
        except ValueError as error:
            return Result(successful=False, reason=str(error))
        self.values = values
        self.own = self.own | changes
        return Result(successful=True)


class RemoteParameters:
    """The `wanted` parameters of the node `name`, as they were at `read_at`. Call `poll` often."""

    def __init__(self, node: Node, name: str, wanted: re.Pattern[str]) -> None:
        self.name = name
        self.values: dict[str, Any] = {}
        self.read_at = -math.inf
        self._wanted = wanted
        self._changed_at = self._due = -math.inf
        self._list = node.create_client(ListParameters, f"{name}/list_parameters")
        self._get = node.create_client(GetParameters, f"{name}/get_parameters")

    @property
    def exists(self) -> bool:
        return self._list.service_is_ready() and self._get.service_is_ready()

    @property
    def is_current(self) -> bool:
        return self.read_at >= self._changed_at

    def outdate(self) -> None:
        self._changed_at = self._due = time.monotonic()

    def poll(self) -> None:
        now = time.monotonic()
        if now >= self._due and self.exists:
            self._due = now + REREAD_PERIOD
            listing = self._list.call_async(ListParameters.Request())
            listing.add_done_callback(partial(self._on_names, now))

    def _on_names(self, asked_at: float, listing: Future) -> None:
        names = list(filter(self._wanted.fullmatch, listing.result().result.names))

        def on_values(reading: Future) -> None:
            if values := list(map(parameter_value_to_python, reading.result().values)):
                self.values = dict(zip(names, values, strict=True))
                self.read_at = asked_at

        self._get.call_async(GetParameters.Request(names=names)).add_done_callback(on_values)


def _refuse_mistakes(node: Node, kind: str, known: list[str]) -> None:
    for name in node._parameter_overrides:
        check_name(name, known, is_ours=False)
    for flag, file in pairwise(sys.argv):
        if flag == "--params-file":
            check_file(file, node.get_fully_qualified_name(), kind, known)


def _describe(option: Option) -> ParameterDescriptor:
    # Typed dynamically, so that `robot_radius: 1` is as good as `1.0`.
    descriptor = ParameterDescriptor(
        description=option.help, additional_constraints=option.expects, dynamic_typing=True
    )
    low, high = option.limits
    if type(option.default) is float:
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(low), to_value=float(high))
        ]
    elif type(option.default) is int and not option.choices:
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    return descriptor
