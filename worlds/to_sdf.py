"""A floor plan as a Gazebo model, and the world that puts a robot in it."""

from pathlib import Path
from textwrap import indent

from worlds.floor_plan import FloorPlan, Solid

WORLD = """\
<?xml version="1.0"?>
<!-- Made by `make world`. It needs the folder `models` on GZ_SIM_RESOURCE_PATH. -->
<sdf version="1.9">
  <world name="{building}">
    <physics name="coarse" type="ignored">
      <max_step_size>0.01</max_step_size>
      <real_time_factor>1</real_time_factor>
    </physics>
    <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
    <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
    <plugin filename="gz-sim-contact-system" name="gz::sim::systems::Contact"/>
    <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
      <render_engine>ogre2</render_engine>
    </plugin>
    <scene>
      <ambient>0.75 0.75 0.75</ambient>
      <background>0.85 0.89 0.93</background>
      <grid>false</grid>
    </scene>
    <light name="sun" type="directional">
      <cast_shadows>true</cast_shadows>
      <diffuse>0.7 0.7 0.68</diffuse>
      <direction>0.45 0.5 -0.9</direction>
    </light>
    <include><uri>{robot}.sdf</uri><name>robot</name></include>
    <include><uri>{building}.sdf</uri></include>
    <model name="floor">
      <static>true</static>
      <link name="floor">
        <collision name="floor"><geometry><plane><size>100 100</size></plane></geometry></collision>
        <visual name="floor">
          <geometry><plane><size>100 100</size></plane></geometry>
          <material><ambient>0.26 0.3 0.34</ambient><diffuse>0.26 0.3 0.34</diffuse></material>
        </visual>
      </link>
    </model>
  </world>
</sdf>
"""

BUILDING = """\
<?xml version="1.0"?>
<!-- Made from {name}.yaml by `make world`. -->
<sdf version="1.9">
  <model name="building">
    <static>true</static>
    <link name="building">
{solids}    </link>
  </model>
</sdf>
"""

SOLID = """\
<collision name="{name}">{shape}</collision>
<visual name="{name}">
  {shape}
  <material><ambient>{rgb}</ambient><diffuse>{rgb}</diffuse></material>
</visual>
"""


def write_world(building: str, robot: str, path: Path) -> None:
    """Both are names of files in worlds/models, which must be on GZ_SIM_RESOURCE_PATH."""
    path.write_text(WORLD.format(building=building, robot=robot))


def write_building(plan: FloorPlan, path: Path) -> None:
    solids = "".join(
        SOLID.format(name=f"{solid.kind}_{index}", shape=_shape(solid), rgb=_text(*solid.colour))
        for index, solid in enumerate(plan.solids)
    )
    path.write_text(BUILDING.format(name=path.stem, solids=indent(solids, " " * 6)))


def _shape(solid: Solid) -> str:
    x, y, yaw = solid.pose
    if len(solid.footprint) == 1:
        radius = _text(solid.footprint[0] / 2)
        geometry = f"<cylinder><radius>{radius}</radius><length>{solid.height}</length></cylinder>"
    else:
        geometry = f"<box><size>{_text(*solid.footprint, solid.height)}</size></box>"
    return f"<pose>{_text(x, y, solid.height / 2, 0, 0, yaw)}</pose><geometry>{geometry}</geometry>"


def _text(*numbers: float) -> str:
    # Adding zero turns -0 into 0.
    return " ".join(f"{round(number, 7) + 0.0:.9g}" for number in numbers)
