"""What only a process of its own shows: imports, signals and pipes."""

import json
import os
import signal
import subprocess
import sys

import pytest

from support.map_files import netpbm, write_map
from support.shared import ROOT

PLAN = ["plan", "maps/wall.map", "--start", "1.5", "2.5", "--goal", "5.5", "2.5"]


def start(*words, python=(), stdout=subprocess.PIPE):
    command = [sys.executable, *python, "-m", "astar_planner", *words]
    return subprocess.Popen(command, cwd=ROOT, stdout=stdout, stderr=subprocess.PIPE, text=True)


def finish(process):
    out, err = process.communicate(timeout=600)
    return process.returncode, out, err


def imports_of(*words):
    status, out, err = finish(start(*words, python=["-X", "importtime"]))
    assert status == 0
    return out, {line.rpartition("|")[2].strip().split(".")[0] for line in err.splitlines()}


@pytest.mark.parametrize("command", [[], ["plan"], ["info"], ["route"]])
def test_help_imports_nothing_slow(command):
    out, imported = imports_of(*command, "--help")
    assert "usage: astar-planner" in out
    assert "astar_planner" in imported
    assert not imported & {"numba", "numpy", "matplotlib", "rclpy"}


def test_a_plan_without_a_picture_imports_neither_matplotlib_nor_ros():
    out, imported = imports_of(*PLAN)
    assert out.startswith("length")
    assert not imported & {"matplotlib", "rclpy"}


def test_warnings_stay_out_of_the_json(tmp_path):
    path = write_map(tmp_path, netpbm([[254, 205]]), free_thresh=0.25)
    status, out, err = finish(start("info", path, "--json"))
    assert (status, json.loads(out)["unknown"]) == (0, 1)
    assert err.startswith("astar-planner: warning: ")


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    process = start(*PLAN, stdout=writing)
    os.close(writing)
    assert finish(process) == (0, None, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        status, _, err = finish(start(*PLAN, stdout=full))
    assert (status, err.count("\n")) == (2, 1)
    assert "cannot be printed" in err


def test_ctrl_c_is_one_line(tmp_path):
    os.mkfifo(slow := tmp_path / "slow.map")
    process = start("info", slow)
    with slow.open("w"):  # opens once the command is reading
        process.send_signal(signal.SIGINT)
    assert finish(process) == (130, "", "astar-planner: interrupted\n")
