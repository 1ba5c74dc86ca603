"""Makes the maps and the Gazebo worlds from the floor plans: `python -m worlds.generate`."""

from pathlib import Path

from worlds.floor_plan import read_floor_plan
from worlds.to_map import write_map
from worlds.to_sdf import write_building, write_world

WORLDS = Path(__file__).resolve().parent
BUILDINGS = ("office", "stockroom")


def generate(maps: Path, worlds: Path) -> None:
    for name in BUILDINGS:
        plan = read_floor_plan(WORLDS / f"{name}.yaml")
        write_map(plan, maps / f"{name}.yaml")
        write_building(plan, worlds / f"models/{name}.sdf")
    write_world("office", "round", worlds / "office.sdf")
    write_world("office", "amr", worlds / "office_amr.sdf")
    write_world("stockroom", "forklift", worlds / "stockroom.sdf")


if __name__ == "__main__":
    generate(WORLDS.parent / "maps", WORLDS)
