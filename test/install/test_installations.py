"""Each way of installing gives a library, a command line and nodes that work."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from PIL import Image

from astar_planner.ros.convert.messages import to_pose
from support.dds import Probe
from support.installing import Shell, built_by_colcon, export_repository, installed_by_pip
from support.planner_node import PlannerClient

PIP_SOURCES = ("wheel", "git")
COLCON_OPTIONS = {"colcon": [], "colcon-symlink": ["--symlink-install"]}
START, GOAL = (0.0, 0.0), (13.6, 5.4)
LIBRARY_EXAMPLE = f"""
import importlib.util, json, sys
import astar_planner

path = astar_planner.Planner(astar_planner.load_map(sys.argv[1])).plan({START}, {GOAL})
has_ros = importlib.util.find_spec("rclpy") is not None
print(json.dumps([astar_planner.__file__, has_ros, path.poses.tolist()]))
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return export_repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def kernel_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture(scope="module")
def plain_shell(tmp_path_factory, kernel_cache):
    return Shell.with_new_venv(tmp_path_factory.mktemp("plain"), kernel_cache)


@pytest.fixture(scope="module")
def sources(plain_shell, repository):
    plain_shell.pip("wheel", "--no-deps", repository)
    (wheel,) = plain_shell.folder.glob("*.whl")
    return {"wheel": wheel, "git": f"git+{repository.as_uri()}"}


@pytest.fixture(scope="module")
def ros_shell(tmp_path_factory, kernel_cache, repository, sources):
    """Has ROS, colcon and the package's dependencies, but not the package."""
    shell = Shell.with_new_venv(tmp_path_factory.mktemp("ros"), kernel_cache)
    lists = (f"ros-{os.environ['INSTALL_ROS_WHEELS']}.txt", "colcon.txt")
    options = (f"--requirement={repository}/requirements/{name}" for name in lists)
    shell.pip("install", "--no-compile", *options, sources["wheel"])
    shell.pip("uninstall", "--yes", "astar_planner")
    return shell


@pytest.fixture(scope="module", params=PIP_SOURCES)
def without_ros(request, plain_shell, sources):
    with installed_by_pip(plain_shell, sources[request.param]) as installation:
        yield installation


@pytest.fixture(scope="module", params=[*PIP_SOURCES, *COLCON_OPTIONS])
def with_ros(request, ros_shell, sources, repository, tmp_path_factory):
    if request.param in PIP_SOURCES:
        with installed_by_pip(ros_shell, sources[request.param]) as installation:
            yield installation
    else:
        workspace = tmp_path_factory.mktemp("workspace")
        yield built_by_colcon(ros_shell, repository, workspace, *COLCON_OPTIONS[request.param])


def assert_joins_start_and_goal(poses):
    np.testing.assert_allclose(np.asarray(poses)[[0, -1], :2], [START, GOAL], atol=1e-6)


def assert_command_line_plans_and_draws(installation, picture):
    command = [installation.programs / "astar-planner", "plan", "--json", "--plot", picture]
    command += [installation.share / "maps/office.yaml", "--start", *START, "--goal", *GOAL]
    assert_joins_start_and_goal(json.loads(installation.shell.run(*command))["poses"])
    with Image.open(picture) as image:
        assert np.ptp(np.asarray(image.convert("L"))) > 100


def test_library_plans_without_ros(without_ros):
    office = without_ros.share / "maps/office.yaml"
    report = without_ros.shell.run("python", "-c", LIBRARY_EXAMPLE, office)
    file, has_ros, poses = json.loads(report)
    assert Path(file).is_relative_to(without_ros.prefix)
    assert Path(file).with_name("py.typed").exists()
    assert not has_ros
    assert_joins_start_and_goal(poses)


def test_command_line_works_without_ros(without_ros, tmp_path):
    assert_command_line_plans_and_draws(without_ros, tmp_path / "plan.png")


def test_command_line_works_with_ros(with_ros, tmp_path):
    assert_command_line_plans_and_draws(with_ros, tmp_path / "plan.png")


def test_ros_finds_every_shared_file(with_ros, repository):
    lookup = "import ament_index_python as a; print(a.get_package_share_directory('astar_planner'))"
    assert Path(with_ros.shell.run("python", "-c", lookup).strip()) == with_ros.share

    patterns = "package.xml", "config/*", "launch/*", "maps/*", "worlds/*.sdf"
    for file in (file for pattern in patterns for file in repository.glob(pattern)):
        assert (with_ros.share / file.relative_to(repository)).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("options", COLCON_OPTIONS.values(), ids=COLCON_OPTIONS)
def test_colcon_builds_no_other_package(ros_shell, repository, tmp_path, options):
    installation = built_by_colcon(ros_shell, repository, tmp_path, *options)
    assert (tmp_path / "src/astar_planner/.venv/share/std_srvs/package.xml").exists()
    built = [each.name for each in installation.prefix.parent.iterdir() if each.is_dir()]
    assert built == ["astar_planner"]


def test_nodes_plan_and_drive(with_ros):
    with Probe() as probe:

        def start(node, *arguments):
            words = [with_ros.programs / node, "--ros-args", "-r", f"__ns:={probe.get_namespace()}"]
            return probe.run(with_ros.shell.command(*words, *arguments))

        odometry = probe.collect(Odometry, "odom")
        start("robot_node", "-p", "start_pose:=[0, 0, 0]", "-p", "position_noise:=0")
        start("map_server_node", "-p", f"yaml_filename:={with_ros.share}/maps/office.yaml")
        settings = "--params-file", with_ros.share / "config/planner.yaml"
        planner = PlannerClient(
            probe,
            pose=None,
            launch=lambda: start("planner_node", *settings, "-p", "start_source:=odom"),
        )
        planner.wait_for_map()
        probe.wait_for(lambda: odometry, "the robot")
        assert_joins_start_and_goal(planner.plan_to(*GOAL))

        start("follower_node", "-p", "start_source:=odom")
        probe.wait_for(
            lambda: math.dist(to_pose(odometry[-1].pose.pose)[:2], START) > 0.05,
            "the robot to set off",
        )
        assert [process.stop() for process in probe.processes] == [0, 0, 0, 0]
