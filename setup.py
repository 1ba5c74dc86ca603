from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

NAME = "astar_planner"
README = Path(__file__).resolve().with_name("README.md")  # colcon may run a link to this file
SHARED = {
    "config": "*.*",
    "launch": "*.launch.py",
    "maps": "*.*",
    "worlds": "*.sdf",
    "worlds/models": "*.sdf",
}

setup(
    name=NAME,
    version="0.1.0",
    description="An exact, fast A* global planner for occupancy grids and route graphs.",
    long_description=README.read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    keywords="a-star, path planning, motion planning, robotics, ros2, nav2, occupancy grid",
    classifiers=[
        "Development Status :: 4 - Beta",
        "Intended Audience :: Developers",
        "Intended Audience :: Science/Research",
        "Operating System :: POSIX :: Linux",
        "Programming Language :: Python :: 3 :: Only",
        "Topic :: Scientific/Engineering",
        "Typing :: Typed",
    ],
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *(
            (f"share/{NAME}/{folder}", glob(f"{folder}/{files}"))
            for folder, files in SHARED.items()
        ),
    ],
    install_requires=[
        "matplotlib>=3.5",
        "numba>=0.61.2,<0.69",  # as in astar_planner/kernels/__init__.py
        "numpy>=1.24",
        "Pillow>=9.0",
        "PyYAML>=6.0",
        "tqdm>=4.57",
    ],
    extras_require={"test": ["pytest", "scipy", "shapely"]},
    entry_points={
        "console_scripts": [
            f"astar-planner = {NAME}.cli:main",
            f"follower_node = {NAME}.ros.follower_node:main",
            f"map_server_node = {NAME}.ros.map_server_node:main",
            f"nav2_standby_node = {NAME}.ros.nav2_standby_node:main",
            f"planner_node = {NAME}.ros.planner_node:main",
            f"robot_node = {NAME}.ros.robot_node:main",
        ]
    },
)
