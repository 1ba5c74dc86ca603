"""The command line: `astar-planner`, or `python -m astar_planner`."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from astar_planner.cli.arguments import PROGRAM, parse
from astar_planner.errors import PlanningError
from astar_planner.formats.text import printable

DONE = 0
PLANNING_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    logging.basicConfig(format=f"{PROGRAM}: warning: %(message)s")
    atexit.register(gc.freeze)  # collecting Numba's objects at exit takes a quarter of a run
    earlier_handler = signal.signal(signal.SIGINT, _stop_at_once)
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        _print(_load(arguments.command).run(arguments))
        return DONE
    except PlanningError as error:
        return _fail(PLANNING_FAILED, str(error))
    except (ValueError, OSError, RuntimeError) as error:
        return _fail(BAD_INPUT, str(error))
    except MemoryError:
        return _fail(BAD_INPUT, "out of memory: use a smaller map or graph, or fewer poses")
    finally:
        signal.signal(signal.SIGINT, earlier_handler)


def _load(command: str) -> ModuleType:
    """Only now, so that --help and a mistyped flag never wait for Numba."""
    gc.disable()  # imports make no garbage, and collections would take a tenth of their time
    try:
        return import_module(f"{__name__}.{command}")
    finally:
        gc.freeze()
        gc.enable()


def _print(report: str) -> None:
    try:
        print("\n".join(map(printable, report.split("\n"))), flush=True)
    except OSError as error:
        # Otherwise Python tries the same bytes again as it exits, and complains.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            raise ValueError(f"the result cannot be printed ({error.strerror})") from None


def _fail(status: int, message: str) -> int:
    print(f"{PROGRAM}:", *map(printable, message.splitlines()), file=sys.stderr, flush=True)
    return status


def _stop_at_once(*_signal: object) -> None:
    """A KeyboardInterrupt could be lost in one of the compiler's callbacks."""
    os._exit(_fail(INTERRUPTED, "interrupted"))
