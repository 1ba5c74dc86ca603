"""`astar-planner compile`: every kernel ahead of time, for images and installs."""

import os
import time
from argparse import Namespace
from contextlib import suppress

from tqdm import tqdm

from astar_planner.kernels.cache import cache_folder
from astar_planner.planning.warm_up import EVERYTHING


def run(_arguments: Namespace) -> str:
    folder = cache_folder()
    began = time.monotonic()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ValueError(f"{folder} cannot be written: set NUMBA_CACHE_DIR to a writable folder")
    with tqdm(EVERYTHING.items(), unit=" parts", leave=False, disable=None) as parts:
        for name, warm_up in parts:
            parts.set_description(name)
            warm_up()
    return f"ready after {time.monotonic() - began:.0f} s: {', '.join(EVERYTHING)}\nin {folder}"
