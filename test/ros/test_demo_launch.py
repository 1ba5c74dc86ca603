"""With the real `ros2 launch`, where it and this package are installed."""

import re
import shutil

import pytest
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry

from astar_planner.ros.convert.messages import to_pose
from support.launching import assert_nothing_is_left, launch
from support.planner_node import stamped
from support.shared import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and "astar_planner" in get_packages_with_prefixes()),
    reason="needs `ros2 launch` and an installed astar_planner",
)

INCLUDING = """
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource

def generate_launch_description():
    show = OpaqueFunction(function=lambda c: print(sorted(c.launch_configurations), flush=True))
    return LaunchDescription([IncludeLaunchDescription(PythonLaunchDescriptionSource({!r})), show])
"""


def test_the_forklift_backs_up_and_no_argument_leaks(probe, tmp_path):
    (file := tmp_path / "outer.launch.py").write_text(
        INCLUDING.format(str(ROOT / "launch/demo.launch.py"))
    )
    arguments = f"namespace:={probe.get_namespace()}", "robot:=forklift", "rviz:=false"
    process = probe.run(["ros2", "launch", str(file), *arguments])
    odometry = probe.collect(Odometry, "odom")
    probe.wait_for(lambda: len(odometry) > 100, "the robot")
    probe.connected(PoseStamped, "goal_pose").publish(stamped(-1.5, 0.3))
    probe.wait_for(lambda: odometry[-1].pose.pose.position.x < -1.44, "arrival")
    assert max(abs(to_pose(each.pose.pose)[2]) for each in odometry) < 1
    assert "['namespace', 'robot', 'rviz']" in process.output


def test_a_parameter_that_only_the_robot_refuses_ends_every_node(probe, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**: {ros__parameters: {command_delay: -1}}")
    arguments = f"namespace:={probe.get_namespace()}", f"params_file:={file}", "rviz:=false"
    process = launch(probe, "demo.launch.py", *arguments)
    assert_nothing_is_left(probe, process)
    assert re.search(r"robot_node-\d.*command_delay must be", process.output)
