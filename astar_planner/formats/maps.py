"""Open a map file of any supported format."""

import os
from pathlib import Path

from astar_planner.core.grid import GridMap
from astar_planner.errors import MapError
from astar_planner.formats.map_yaml import read_map_yaml
from astar_planner.formats.movingai import read_movingai

READERS = {".yaml": read_map_yaml, ".yml": read_map_yaml, ".map": read_movingai}


def load_map(path: str | os.PathLike[str]) -> GridMap:
    """Read a ROS map YAML or a MovingAI `.map`. Every fault is a MapError that names the file."""
    file = Path(os.path.expanduser(path))
    try:
        return READERS[file.suffix.lower()](file)
    except OSError as error:
        raise MapError(f"{file}: {error.strerror}") from None
