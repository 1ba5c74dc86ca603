"""Text that users wrote: read as the value of a setting, or made safe to show."""

import re
import reprlib
from contextlib import suppress
from typing import Any

from astar_planner.options import Option

TRUTH = dict.fromkeys(("true", "yes", "y", "on"), True)
TRUTH |= dict.fromkeys(("false", "no", "n", "off"), False)
# What a terminal would obey, what reverses the writing's direction, and what has no UTF-8.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_setting(name: str, option: Option, text: str) -> Any:
    """The checked value; ValueError, with the allowed values, if there is none."""
    value: Any = text
    if isinstance(option.default, bool):
        value = TRUTH.get(text.lower())
    elif not isinstance(option.default, str):
        with suppress(ValueError):
            value = float(text)
    return option.checked(name, value, reprlib.repr(text))


def printable(text: object) -> str:
    """One line, in which control characters are spelt out as in Python."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))
