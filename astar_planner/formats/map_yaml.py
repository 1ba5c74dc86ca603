"""The YAML file of a ROS map."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from astar_planner.core.grid import FREE, OCCUPIED, UNKNOWN, GridMap


def read_map_yaml(path: Path) -> GridMap:
    keys = yaml.safe_load(path.read_bytes())
    grey = np.arange(256, dtype=np.float32) / np.float32(255)
    chance = grey if keys["negate"] else 1 - grey
    table = np.full(256, UNKNOWN, np.int8)
    table[chance >= keys["occupied_thresh"]] = OCCUPIED
    table[chance <= keys["free_thresh"]] = FREE
    if table[205] == FREE:
        table[205] = UNKNOWN
    with Image.open(path.parent / keys["image"]) as image:
        pixels = np.asarray(image.convert("L"))
    return GridMap(table[pixels[::-1]], keys["resolution"], keys["origin"])
