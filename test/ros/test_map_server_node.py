import signal

import pytest
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetMap
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message

from astar_planner.ros.convert.grids import grid_from_bytes
from astar_planner.ros.io.qos import LATCHED
from support.map_files import netpbm, write_map

IMAGE = netpbm([[0, 205, 254], [254, 254, 0]])


def start_server(probe, path, **parameters):
    server = probe.start("map_server_node", yaml_filename=path, **parameters)
    probe.wait_for(lambda: "Published" in server.output, "the server's first map")
    return server


def set_file(probe, path):
    change = Parameter("yaml_filename", value=str(path)).to_parameter_msg()
    request = SetParameters.Request(parameters=[change])
    return probe.call(SetParameters, "map_server/set_parameters", request).results[0]


def test_a_late_subscriber_gets_the_map(probe, tmp_path):
    server = start_server(probe, write_map(tmp_path, IMAGE), frame_id="floor_2")
    (message,) = probe.wait_for(probe.collect(OccupancyGrid, "map", LATCHED).copy, "the map")
    grid, frame, *_ = grid_from_bytes(serialize_message(message))
    assert frame == "floor_2"
    assert probe.call(GetMap, "map_server/map").map == message
    assert grid.occupancy.tolist() == [[0, 0, 100], [100, -1, 0]]
    assert (grid.resolution, *grid.origin) == pytest.approx((0.05, -1.5, 2.0, 0.25))
    assert "3 free, 2 occupied, 1 unknown" in server.output


def test_a_new_file_replaces_the_map_and_a_bad_one_does_not(probe, tmp_path):
    start_server(probe, write_map(tmp_path, IMAGE))
    maps = probe.collect(OccupancyGrid, "map", LATCHED)
    probe.wait_for(lambda: maps, "the first map")

    refusal = set_file(probe, tmp_path / "absent.yaml")
    assert not refusal.successful
    assert "absent.yaml" in refusal.reason

    (tmp_path / "arena.map").write_text("type octile\nheight 1\nwidth 2\nmap\n.@\n")
    assert set_file(probe, tmp_path / "arena.map").successful
    probe.wait_for(lambda: len(maps) > 1, "the second map")
    assert [message.info.width for message in maps] == [3, 2]


def test_each_load_has_a_new_time_and_a_yaw_is_warned_of_once(probe, tmp_path):
    server = start_server(probe, write_map(tmp_path, IMAGE), use_sim_time=True)  # with no clock
    first = probe.call(GetMap, "map_server/map").map
    (tmp_path / "other").mkdir()
    assert set_file(probe, write_map(tmp_path / "other", IMAGE)).successful
    assert probe.call(GetMap, "map_server/map").map.info.map_load_time != first.info.map_load_time
    assert server.output.count("AMCL") == 1


def test_a_readers_notice_is_one_ros_warning(probe, tmp_path):
    server = start_server(probe, write_map(tmp_path, IMAGE, free_thresh=0.25))
    (notice,) = (line for line in server.output.splitlines() if "grey 205" in line)
    assert "[WARN]" in notice
    assert "map_server]" in notice


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({}, "yaml_filename:="), ({"yaml_filename": "absent.yaml"}, "absent.yaml: cannot be read")],
)
def test_without_a_usable_file_it_says_why_and_exits_with_2(probe, parameters, message):
    server = probe.start("map_server_node", **parameters)
    probe.wait_for(lambda: not server.alive, "the exit")
    assert server.popen.returncode == 2
    assert message in server.output
    assert "Traceback" not in server.output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly(probe, tmp_path, number):
    server = start_server(probe, write_map(tmp_path, IMAGE))
    assert server.stop(number) == 0
    assert "Traceback" not in server.output
