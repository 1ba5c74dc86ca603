import pytest
from nav2_msgs.srv import LoadMap
from nav_msgs.msg import OccupancyGrid

from astar_planner.ros.io.qos import LATCHED
from support.map_files import netpbm, write_map


@pytest.fixture
def maps(probe, tmp_path):
    probe.start("map_server_node", yaml_filename=write_map(tmp_path, netpbm([[0, 254, 254]])))
    received = probe.collect(OccupancyGrid, "map", LATCHED)
    probe.wait_for(lambda: received, "the first map")
    return received


def load(probe, url):
    return probe.call(LoadMap, "map_server/load_map", LoadMap.Request(map_url=str(url)))


def test_each_load_is_published_and_returned(probe, maps, tmp_path):
    file = tmp_path / "arena.map"
    for count, (url, row) in enumerate([(file, ".@"), (f"file://{file}", "@.")], 2):
        file.write_text(f"type octile\nheight 1\nwidth 2\nmap\n{row}\n")
        reply = load(probe, url)
        assert reply.result == reply.RESULT_SUCCESS
        assert list(reply.map.data) == [100 * (cell == "@") for cell in row]
        probe.wait_for(lambda count=count: len(maps) == count, "the new map")
        assert maps[-1] == reply.map
        assert maps[-1].info.map_load_time != maps[-2].info.map_load_time


def test_a_bad_file_gets_its_code_and_changes_nothing(probe, maps, tmp_path):
    (tmp_path / "other").mkdir()
    no_image = write_map(tmp_path / "other", b"not an image")
    (no_keys := tmp_path / "empty.yaml").write_text("image: map.pgm")
    urls = "", tmp_path / "absent.yaml", "package://absent/map.yaml", no_image, no_keys
    assert [load(probe, url).result for url in urls] == [1, 1, 1, 2, 3]
    assert len(maps) == 1
