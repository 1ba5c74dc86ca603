"""The fields of a settings class as described, checked ROS parameters."""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rcl_interfaces.msg import SetParametersResult as Result
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from astar_planner.formats.parameter_checks import check_file
from astar_planner.formats.parameter_file import check_name
from astar_planner.options import Checked, Option

Values = TypeVar("Values", bound=Checked)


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
        self._on_change = on_change
        node.add_on_set_parameters_callback(self._apply)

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
        return Result(successful=True)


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
