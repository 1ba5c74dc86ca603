"""The value of a setting, as it is written in a flag or a parameter file."""

import reprlib
from contextlib import suppress
from typing import Any

from astar_planner.options import Option

TRUTH = dict.fromkeys(("true", "yes", "y", "on"), True)
TRUTH |= dict.fromkeys(("false", "no", "n", "off"), False)


def read_setting(name: str, option: Option, text: str) -> Any:
    """The checked value; ValueError, with the allowed values, if there is none."""
    value: Any = text
    if isinstance(option.default, bool):
        value = TRUTH.get(text.lower())
    elif not isinstance(option.default, str):
        with suppress(ValueError):
            value = float(text)
    return option.checked(name, value, reprlib.repr(text))
