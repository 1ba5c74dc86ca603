"""Open a map file of any supported format."""

import os

from astar_planner.errors import MapError
from astar_planner.formats.files import reading
from astar_planner.formats.map_yaml import read_map_yaml
from astar_planner.formats.movingai import read_movingai
from astar_planner.model.grid import GridMap

READERS = {".yaml": read_map_yaml, ".yml": read_map_yaml, ".map": read_movingai}


def load_map(path: str | os.PathLike[str]) -> GridMap:
    """Read a ROS map YAML or a MovingAI `.map`. Every fault is a MapError that names the file."""
    with reading(path, MapError) as file:
        if reader := READERS.get(file.suffix.lower()):
            return reader(file)
        raise MapError(
            "not a map file: give the .yaml that describes the image, or a MovingAI .map"
        )
