"""A floor plan as a Gazebo world that holds the robot and needs no download."""

from pathlib import Path
from textwrap import indent

from worlds.floor_plan import FloorPlan, Solid

WORLD = """\
<?xml version="1.0"?>
<!-- Made from floor_plan.yaml and robot.sdf by `make world`. -->
<sdf version="1.9">
  <world name="office">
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
{robot}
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
    <model name="building">
      <static>true</static>
      <link name="building">
{solids}      </link>
    </model>
  </world>
</sdf>
"""

SOLID = """\
<collision name="{name}">{shape}</collision>
<visual name="{name}">
  {shape}
  <material><ambient>{rgb}</ambient><diffuse>{rgb}</diffuse></material>
</visual>
"""


def write_world(plan: FloorPlan, robot_sdf: str, path: Path) -> None:
    """The robot is copied in, so that the world opens with no search path set."""
    model = robot_sdf[robot_sdf.index("  <model") : robot_sdf.index("\n</sdf>")]
    solids = "".join(
        SOLID.format(name=f"{solid.kind}_{index}", shape=_shape(solid), rgb=_text(*solid.colour))
        for index, solid in enumerate(plan.solids)
    )
    path.write_text(WORLD.format(robot=indent(model, "  "), solids=indent(solids, " " * 8)))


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
