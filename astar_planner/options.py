"""Dataclass fields that carry their help and range, so that flags and parameters follow."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Option:
    """What a setting means and which values it takes. Its type is that of its default."""

    default: Any
    help: str
    unit: str = ""
    limits: tuple[float, float] = (-1e9, 1e9)
    choices: tuple[Any, ...] = ()
    #: Makes the value from what was given, or raises a ValueError that begins "must be".
    parse: Callable[[Any], Any] | None = None

    @property
    def expects(self) -> str:
        """The allowed values, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "text"
        if isinstance(self.default, tuple) and self.parse:
            return "a list"
        if isinstance(self.default, tuple):
            return f"a list of {len(self.default)} numbers"
        kind = "whole number" if isinstance(self.default, int) else "number"
        return f"a {kind} from {self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()

    def checked(self, name: str, given: Any, shown: str = "") -> Any:
        """The value; ValueError, with the allowed values, if there is none."""
        try:
            value = self.parse(given) if self.parse else self._convert(given)
        except ValueError as error:
            raise ValueError(f"{name} {error}") from None
        if value is None:
            raise ValueError(f"{name} must be {self.expects}, not {shown or repr(given)}")
        return value

    def _convert(self, value: Any) -> Any:
        """`value` as this option's type, so that 1 works like 1.0; None if it is not allowed."""
        kind = type(self.default)
        if kind is tuple:
            items = list(value) if hasattr(value, "__len__") else []
            fits = len(items) == len(self.default) and all(map(self._in_range, items))
            return tuple(map(float, items)) if fits else None
        if kind in (bool, str):
            fits = isinstance(value.item() if hasattr(value, "dtype") else value, kind)
        else:
            fits = self._in_range(value) and (kind is float or value == int(value))
        return kind(value) if fits and (not self.choices or value in self.choices) else None

    def _in_range(self, value: Any) -> bool:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return is_number and self.limits[0] <= value <= self.limits[1]


def option(default: Any, help: str, **details: Any) -> Any:
    """Declare a field of a `Checked` dataclass; `details` are those of `Option`."""
    return field(default=default, metadata={"option": Option(default, help, **details)})


@dataclass(frozen=True, kw_only=True)
class Checked:
    """Base of settings classes: an instance with a bad value cannot exist."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {entry.name: entry.metadata["option"] for entry in fields(cls)}

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))
