"""Makes the map and the Gazebo world from the floor plan: `python -m worlds.generate`."""

from pathlib import Path

from worlds.floor_plan import read_floor_plan
from worlds.to_map import write_map
from worlds.to_sdf import write_world

WORLDS = Path(__file__).resolve().parent


def generate(maps: Path, worlds: Path) -> None:
    plan = read_floor_plan(WORLDS / "floor_plan.yaml")
    write_map(plan, maps / "office.yaml")
    write_world(plan, (WORLDS / "robot.sdf").read_text(), worlds / "office.sdf")


if __name__ == "__main__":
    generate(WORLDS.parent / "maps", WORLDS)
