"""What only a process of its own shows: imports, signals and pipes."""

import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import termios

import pytest

from astar_planner.kernels.cache import cache_folder
from support.map_files import netpbm, write_map
from support.shared import ROOT

PLAN = ["plan", "maps/wall.map", "--start", "1.5", "2.5", "--goal", "5.5", "2.5"]


def start(*words, python=(), stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    command = [sys.executable, *python, "-m", "astar_planner", *words]
    return subprocess.Popen(command, cwd=ROOT, stdout=stdout, stderr=stderr, text=True)


def finish(process):
    out, err = process.communicate(timeout=600)
    return process.returncode, out, err


def imports_of(*words):
    status, out, err = finish(start(*words, python=["-X", "importtime"]))
    assert status == 0
    return out, {line.rpartition("|")[2].strip().split(".")[0] for line in err.splitlines()}


@pytest.mark.parametrize("command", [[], ["plan"], ["costs"], ["info"], ["route"], ["compile"]])
def test_help_imports_nothing_slow(command):
    out, imported = imports_of(*command, "--help")
    assert "usage: astar-planner" in out
    assert "astar_planner" in imported
    assert not imported & {"numba", "matplotlib", "rclpy"}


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


def test_costs_show_their_progress_on_a_terminal_only():
    places = ["--from", "maps/office_robots.csv", "--to", "maps/office_stations.csv"]
    assert finish(start("costs", "maps/office.yaml", *places))[2] == ""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert finish(start("costs", "maps/office.yaml", *places, stderr=terminal))[0] == 0
    assert b"0/2" in os.read(screen, 4096)


def test_compile_fills_the_cache_and_says_where():
    status, out, _ = finish(start("compile"))
    assert (status, out.split()[-1]) == (0, str(cache_folder()))
    assert len(list(cache_folder().glob("astar.search-*"))) >= 3, "cells, lanes and poses"


def test_compile_refuses_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    status, _, err = finish(start("compile"))
    assert (status, "set NUMBA_CACHE_DIR" in err) == (2, True)
