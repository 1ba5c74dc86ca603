"""Makes the map and the Gazebo worlds from the floor plan: `python -m worlds.generate`."""

from pathlib import Path

from worlds.floor_plan import read_floor_plan
from worlds.to_map import write_map
from worlds.to_sdf import write_world

WORLDS = Path(__file__).resolve().parent
# The long robot of config/amr.yaml is the round one in another shell.
ROUND_BODY = "<cylinder><radius>0.17</radius><length>0.18</length></cylinder>"
BODIES = {"office.sdf": ROUND_BODY, "office_amr.sdf": "<box><size>1 0.6 0.18</size></box>"}


def generate(maps: Path, worlds: Path) -> None:
    plan = read_floor_plan(WORLDS / "floor_plan.yaml")
    write_map(plan, maps / "office.yaml")
    robot = (WORLDS / "robot.sdf").read_text()
    for name, body in BODIES.items():
        write_world(plan, robot.replace(ROUND_BODY, body), worlds / name)


if __name__ == "__main__":
    generate(WORLDS.parent / "maps", WORLDS)
