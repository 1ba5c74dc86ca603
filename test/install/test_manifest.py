"""package.xml and setup.py against the imports, and against each other."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = ElementTree.parse(ROOT / "package.xml")

# A ROS package's key is its module's name. These are the other modules.
ROSDEP_KEYS = {
    "llvmlite": "python3-numba",
    "matplotlib": "python3-matplotlib",
    "numba": "python3-numba",
    "numpy": "python3-numpy",
    "PIL": "python3-pil",
    "pytest": "python3-pytest",
    "scipy": "python3-scipy",
    "shapely": "python3-shapely",
    "tf2_ros": "tf2_ros_py",
    "tqdm": "python3-tqdm",
    "yaml": "python3-yaml",
}
MODULES_OF_PYPI_NAMES = {"Pillow": "PIL", "PyYAML": "yaml"}
OWN_MODULES = {"astar_planner", "benchmarks", "support", "worlds"}
OPTIONAL_KEYS = {"nav2_msgs"}
GAZEBO_MODULES = {"google", "gz"}


def declared(*tags):
    return {element.text for tag in tags for element in MANIFEST.iter(tag)}


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module


def imported_keys(*folders):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    modules = {module.partition(".")[0] for file in files for module in imported_modules(file)}
    others = modules - sys.stdlib_module_names - OWN_MODULES
    return {ROSDEP_KEYS.get(module, module) for module in others} - OPTIONAL_KEYS


def setup_argument(name):
    nodes = ast.walk(ast.parse((ROOT / "setup.py").read_text()))
    value = next(node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == name)
    return ast.literal_eval(value)


def test_names_all_that_the_package_imports():
    imported = imported_keys("astar_planner", "launch")
    assert {"rclpy", "launch_ros", "python3-numba"} <= imported
    assert imported - declared("exec_depend") == set()


def test_names_all_that_the_tests_import():
    assert imported_keys("test") - GAZEBO_MODULES - declared("exec_depend", "test_depend") == set()


def test_a_robot_need_not_install_gazebo_rviz_or_nav2():
    keys = declared("depend", "build_depend", "exec_depend", "test_depend")
    assert [key for key in keys if re.search("gz|gazebo|rviz|nav2", key)] == []


def test_pip_and_rosdep_install_the_same_libraries():
    names = (re.match(r"[\w-]+", line)[0] for line in setup_argument("install_requires"))
    from_pip = {ROSDEP_KEYS[MODULES_OF_PYPI_NAMES.get(name, name)] for name in names}
    assert from_pip == {key for key in declared("exec_depend") if key.startswith("python3-")}


def test_a_robots_venv_gets_the_versions_that_the_package_asks_for():
    lines = (ROOT / "requirements/robot.txt").read_text().splitlines()
    for name in ("numba", "numpy", "PyYAML"):
        (wanted,) = (each for each in setup_argument("install_requires") if each.startswith(name))
        assert any(line.startswith(wanted) for line in lines)


def test_both_files_describe_the_same_release():
    for field in ("version", "description", "license"):
        assert MANIFEST.findtext(field) == setup_argument(field)


def test_the_oldest_versions_tested_are_the_oldest_allowed():
    lines = (ROOT / "requirements/oldest.txt").read_text().splitlines()
    tested = {line.replace("==", ">=") for line in lines if not line.startswith("#")}
    assert tested == {bounds.partition(",<")[0] for bounds in setup_argument("install_requires")}
