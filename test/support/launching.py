"""A launch in a session of its own, so that even its grandchildren can be found."""

import subprocess


def launch(probe, *arguments):
    return probe.run(["setsid", "ros2", "launch", "astar_planner", *arguments])


def assert_nothing_is_left(probe, process):
    def running():
        command = ["ps", "--sid", str(process.popen.pid), "-o", "stat=,args="]
        lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        return [line for line in lines if not line.startswith("Z")]

    probe.wait_for(lambda: not process.alive, "the launch to end")
    probe.wait_for(lambda: not running(), f"these to end: {running()}", timeout=30)
