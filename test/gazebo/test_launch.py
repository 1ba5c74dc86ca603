"""With the real `ros2 launch` and ros_gz_bridge, where they and this package are installed."""

import shutil
import signal

import pytest
from ament_index_python.packages import get_packages_with_prefixes
from nav_msgs.msg import Odometry

from support.dds import Probe
from support.launching import assert_nothing_is_left, launch

PACKAGES = get_packages_with_prefixes().keys()
pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and {"astar_planner", "ros_gz_bridge"} <= PACKAGES),
    reason="needs `ros2 launch`, ros_gz_bridge and an installed astar_planner",
)
HEADLESS = "gazebo.launch.py", "headless:=true", "rviz:=false"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "No such file"),
        ("/**: {ros__parameters: {path_spacing: -1}}", "path_spacing must be"),
        ("/**: {ros__parameters: {lookahead_time: -1}}", "lookahead_time must be"),
    ],
)
def test_a_launch_that_fails_leaves_no_process(probe, tmp_path, text, complaint):
    file = tmp_path / "mine.yaml"
    if text:
        file.write_text(text)
    process = launch(probe, *HEADLESS, f"params_file:={file}")
    assert_nothing_is_left(probe, process)
    assert complaint in process.output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nor_does_one_that_is_ended(number):
    with Probe("/") as probe:
        process = launch(probe, *HEADLESS, "robot:=forklift")
        odometry = probe.collect(Odometry, "odom")
        probe.wait_for(lambda: odometry and "Ready for goals" in process.output, "the simulation")
        process.popen.send_signal(number)
        assert_nothing_is_left(probe, process)
