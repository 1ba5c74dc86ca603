"""With the real `ros2 launch` and tf2_ros, where they and this package are installed."""

import shutil

import numpy as np
import pytest
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from astar_planner.ros.convert.messages import grid_message
from support.planner_node import LATCHED, PlannerClient, stamped
from support.shared import ROOT
from support.worlds import room

tf2_ros = pytest.importorskip("tf2_ros")
needs_launch = pytest.mark.skipif(
    not (shutil.which("ros2") and "astar_planner" in get_packages_with_prefixes()),
    reason="needs `ros2 launch` and an installed astar_planner",
)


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
def test_the_nav2_launch_file_plans_on_the_costmap_and_leaves_nav2s_topics_alone(probe):
    action = pytest.importorskip("nav2_msgs.action").ComputePathToPose
    launcher(probe, "nav2.launch.py")()
    costmap = grid_message(room((2.5, 0, 3.5, 2, 80)), Header(frame_id="map"))
    probe.connected(OccupancyGrid, "global_costmap/costmap", LATCHED).publish(costmap)
    client = ActionClient(probe, action, "astar_planner/compute_path_to_pose")
    probe.wait_for(client.server_is_ready)

    def poses():
        request = action.Goal(start=stamped(1, 1), goal=stamped(3, 1), use_start=True)
        handle = probe.result_of(client.send_goal_async(request))
        return probe.result_of(handle.get_result_async()).result.path.poses

    assert probe.wait_for(poses)[-1].pose.position.x == 3, "80 is a cost here, not a wall"
    assert probe.count_subscribers("goal_pose") == probe.count_publishers("plan") == 0


def test_an_upside_down_lidar_is_placed_by_tf(probe):
    broadcast(probe, ("map", "base_link", 1, 1, (0, 0, 1)), ("base_link", "lidar", 0, 1, (1, 0, 0)))
    planner = PlannerClient(probe, room(), start_source="tf", use_scan=True)
    assert planner.plan_to(5, 1)[:, 1] == pytest.approx(1)
    scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)
    scan = LaserScan(angle_min=np.arctan2(1, 2), range_max=9.0, ranges=[5**0.5])
    scan.header = planner.header("lidar")
    scans.publish(scan)
    assert np.hypot(*(planner.next_plan()[:, :2] - (3, 1)).T).min() > 0.22
