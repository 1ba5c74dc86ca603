# This workflow has been checked with actionlint, but it has not been run.
name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  make-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test

  # The steps of docs/installation.md, then the tests that need `ros2 launch` and tf2_ros.
  colcon:
    strategy:
      fail-fast: false
      matrix:
        ros: [humble, jazzy, kilted, lyrical]
    runs-on: ubuntu-24.04
    container: ros:${{ matrix.ros }}-ros-base
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/astar_planner
      - name: Install and build
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          apt-get update
          apt-get install -y python3-venv procps
          rosdep update
          rosdep install --from-paths src --ignore-src --skip-keys python3-numba -y
          python3 -m venv --system-site-packages .venv
          source .venv/bin/activate
          pip install -r src/astar_planner/requirements/robot.txt "pytest>=7"
          python -m colcon build
      - name: Test the nodes, the launch files and TF
        run: |
          source install/setup.bash
          source .venv/bin/activate
          ros2 run astar_planner astar-planner compile
          cd src/astar_planner
          python -m pytest test/ros -m "not slow"
