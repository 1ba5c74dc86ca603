"""Runs a measurement on another checkout of the package, such as the last release."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

RELEASE = "the last release"
# The package comes from the working folder, and everything after it from this checkout.
PROGRAM = f"""
import logging, pickle, sys
import astar_planner
sys.path[0] = {str(Path(__file__).resolve().parents[1])!r}
logging.disable(logging.WARNING)
measure, arguments = pickle.load(sys.stdin.buffer)
pickle.dump(measure(*arguments), sys.stdout.buffer)
"""


def run(checkout: Path, measure: Callable[..., Any], *arguments: Any) -> Any:
    """`measure`'s module may import only what both have. Arguments and results are plain data."""
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        input=pickle.dumps((measure, arguments)),
        stdout=subprocess.PIPE,
        cwd=checkout,
        env={**os.environ, "PYTHONPATH": ""},
        check=True,
    )
    return pickle.loads(done.stdout)
