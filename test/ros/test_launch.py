"""With the real `ros2 launch` and tf2_ros, where they and this package are installed."""

import math
import os
import re
import shutil
import signal

import numpy as np
import pytest
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import Header

from support.messages import cloud_message, grid_message
from support.oracles import least_clearance
from support.planner_node import LATCHED, PlannerClient, stamped
from support.shared import ROOT
from support.supervising import cloud_of
from support.worlds import room

tf2_ros = pytest.importorskip("tf2_ros")
needs_launch = pytest.mark.skipif(
    not (shutil.which("ros2") and "astar_planner" in get_packages_with_prefixes()),
    reason="needs `ros2 launch` and an installed astar_planner",
)
NAV2_PARAMETERS = """
global_costmap:
  global_costmap:
    ros__parameters: {robot_radius: 0.3}
astar_planner:
  ros__parameters: {robot_base_frame: $(var base)}
"""
THEIR_LAUNCH_FILE = """<launch>
  <arg name="params_file" default="$(dirname)/nav2.yaml"/>
  <arg name="use_sim_time" default="true"/>
  <arg name="base" default="chassis"/>
  <arg name="map"/>
  <timer period="0.1"><log message="Nav2 starts on $(var map)"/></timer>
  <executable cmd="cat $(var params_file)" output="screen"/>
</launch>"""
AFTER_OURS = """<launch>
  <include file="$(find-pkg-share astar_planner)/launch/{name}.launch.py"/>
  <log message="Later: $(var params_file own) $(var use_sim_time own) $(var namespace own)"/>
</launch>"""


def broadcast(probe, *links):
    """Each link is (parent, child, x, y, rotation as (x, z, w))."""
    broadcaster = tf2_ros.TransformBroadcaster(probe)

    def send():
        for parent, child, x, y, turn in links:
            link = TransformStamped(child_frame_id=child)
            link.header.frame_id, link.header.stamp = parent, probe.get_clock().now().to_msg()
            link.transform.translation.x, link.transform.translation.y = float(x), float(y)
            rotation = link.transform.rotation
            rotation.x, rotation.z, rotation.w = map(float, turn)
            broadcaster.sendTransform(link)

    return probe.create_timer(0.05, send)


def launcher(probe, file, *arguments):
    command = ["ros2", "launch", "astar_planner", file, f"namespace:={probe.get_namespace()}"]
    return lambda: probe.run([*command, *arguments])


@needs_launch
def test_the_launch_file_plans_from_tf_in_a_namespace(probe):
    timer = broadcast(
        probe, ("map", "odom", 1, 0, (0, 1, 0)), ("odom", "base_link", 1, 0, (0, 0, 1))
    )
    launch = launcher(probe, "planner.launch.py", f"map:={ROOT}/maps/office.yaml")
    planner = PlannerClient(probe, launch=launch)
    poses = planner.plan_to(-4, -5.5, frame="odom")
    assert poses[[0, -1], :2] == pytest.approx(np.array([[0, 0], [5, 5.5]]))
    timer.cancel()
    assert len(planner.next_plan()) == 0
    planner.wait_for_failure("from 'base_link' to 'map' is stale")
    assert planner.process.stop() == 0
    assert "Traceback" not in planner.process.output


@needs_launch
def test_launch_arguments_beat_the_parameter_file(probe, tmp_path):
    file = tmp_path / "mine.yaml"
    values = "{start_source: tf, path_spacing: 1}"
    file.write_text(f"{probe.get_namespace()}/astar_planner: {{ros__parameters: {values}}}")
    launch = launcher(probe, "planner.launch.py", f"params_file:={file}", "start_source:=odom")
    assert len(PlannerClient(probe, room(), launch=launch).plan_to(4.5, 1)) == 5


@needs_launch
def test_a_mistyped_keepout_mask_ends_the_launch(probe):
    launch = launcher(probe, "planner.launch.py", "keepout_mask:=absent.yaml")()
    probe.wait_for(lambda: not launch.alive, "the launch to end", timeout=30)
    assert "absent.yaml: cannot be read" in launch.output


@needs_launch
def test_tf_may_stay_in_the_namespace(probe):
    launcher(probe, "planner.launch.py", "namespace_tf:=true")()
    probe.wait_for(lambda: probe.count_subscribers("tf") and probe.count_subscribers("tf_static"))


@pytest.fixture
def their_nav2(tmp_path):
    """Arguments for a user's launch file, which only reports what it was given."""
    pytest.importorskip("nav2_msgs")
    (tmp_path / "nav2.yaml").write_text(NAV2_PARAMETERS)
    (tmp_path / "robot.launch.xml").write_text(THEIR_LAUNCH_FILE)
    return f"launch_file:={tmp_path}/robot.launch.xml", "map:=floor.yaml"


@needs_launch
def test_the_switch_serves_nav2s_action_and_survives_a_crash(probe, their_nav2):
    from nav2_msgs.action import ComputePathToPose

    from support.running_nav2 import RunningNav2

    RunningNav2(probe, robot_radius=0.3)
    launch = launcher(probe, "nav2.launch.py", *their_nav2)()
    probe.wait_for(lambda: "Nav2 starts on floor.yaml" in launch.output)
    probe.wait_for(lambda: "publish_frequency: 10.0" in launch.output)
    costmap = grid_message(room((2.5, 0, 3.5, 2, 80)), Header(frame_id="map"))
    costmaps = probe.connected(OccupancyGrid, "global_costmap/costmap", LATCHED)
    probe.create_timer(0.5, lambda: costmaps.publish(costmap))
    shown = probe.collect(Path, "plan")
    client = ActionClient(probe, ComputePathToPose, "compute_path_to_pose")
    probe.wait_for(client.server_is_ready)

    def poses():
        request = ComputePathToPose.Goal(start=stamped(1, 1), goal=stamped(3, 1), use_start=True)
        handle = probe.result_of(client.send_goal_async(request))
        return probe.result_of(handle.get_result_async()).result.path.poses

    assert probe.wait_for(poses)[-1].pose.position.x == 3, "80 is a cost here, not a wall"
    probe.wait_for(lambda: poses() and shown, "the path on `plan`")
    assert probe.count_subscribers("goal_pose") == 0
    request = GetParameters.Request(names=["robot_radius", "robot_base_frame"])
    radius, frame = probe.call(GetParameters, "astar_planner/get_parameters", request).values
    assert (radius.double_value, frame.string_value) == (0.31, "chassis")

    os.kill(int(re.search(r"planner_node.*pid \[(\d+)", launch.output)[1]), signal.SIGKILL)
    assert probe.wait_for(poses)
    assert launch.output.count("Nav2 starts") == 1
    assert launch.stop() == 0


@needs_launch
def test_a_refused_parameter_ends_the_switch(probe, their_nav2, tmp_path):
    (tmp_path / "mine.yaml").write_text("astar_planner: {ros__parameters: {path_spacing: -1}}")
    mine = f"planner_params_file:={tmp_path}/mine.yaml"
    launch = launcher(probe, "nav2.launch.py", *their_nav2, mine)()
    probe.wait_for(lambda: not launch.alive, "the launch to end", timeout=60)
    assert "path_spacing must be" in launch.output
    assert "Nav2 starts" not in launch.output


@needs_launch
@pytest.mark.parametrize(
    ("name", "last_words"), [("planner", "Compiling"), ("nav2", "Nav2 starts")]
)
def test_no_argument_leaks_to_a_later_launch_file(probe, their_nav2, tmp_path, name, last_words):
    (tmp_path / "both.launch.xml").write_text(AFTER_OURS.format(name=name))
    launch = probe.run(["ros2", "launch", tmp_path / "both.launch.xml", *their_nav2])
    probe.wait_for(lambda: "Later:" in launch.output)
    assert "Later: own own own" in launch.output
    # launch hangs if it is interrupted while it starts a process.
    probe.wait_for(lambda: last_words in launch.output, "every process to start")


@needs_launch
def test_a_camera_named_at_launch_is_placed_by_tf(probe):
    cloud = cloud_of([(3.01, 1.7, 0, 3.05, 2.3, 0.25)], (1, 2, 0), lens=(0.1, 0, 0.4))
    lens = TransformStamped(header=Header(frame_id="base_link"), child_frame_id="lens")
    lens.transform.translation = Vector3(x=0.1, z=0.4)
    lens.transform.rotation = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    fixed = tf2_ros.StaticTransformBroadcaster(probe)
    fixed.sendTransform(lens)
    broadcast(probe, ("map", "base_link", 1, 2, (0, 0, 1)))
    launch = launcher(probe, "planner.launch.py", "cloud_topics:=points")
    planner = PlannerClient(probe, room(), launch=launch)
    clouds = probe.connected(PointCloud2, "points", qos_profile_sensor_data)
    probe.create_timer(
        0.1, lambda: clouds.publish(cloud_message(cloud.points, planner.header("lens")))
    )
    assert least_clearance(room((3, 1.75, 3.05, 2.25)), planner.plan_to(5, 2)) > 0.22


def test_an_upside_down_lidar_is_placed_by_tf(probe):
    broadcast(probe, ("map", "base_link", 1, 1, (0, 0, 1)), ("base_link", "lidar", 0, 1, (1, 0, 0)))
    planner = PlannerClient(probe, room(), start_source="tf", use_scan=True)
    scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)
    beam = {"angle_min": math.atan2(1, 2), "range_max": 9.0, "ranges": [math.inf]}
    probe.create_timer(
        0.1, lambda: scans.publish(LaserScan(header=planner.header("lidar"), **beam))
    )
    planner.wait_for_map()
    assert planner.plan_to(5, 1)[:, 1] == pytest.approx(1)
    beam["ranges"] = [5**0.5]
    detour = probe.wait_for(lambda: planner.next_plan().tolist())
    assert min(math.dist(pose[:2], (3, 1)) for pose in detour) > 0.22
