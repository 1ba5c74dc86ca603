import numpy as np
import pytest

from astar_planner import MapError, load_map
from support.shared import shared

ARENA = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"
CELLS = [[0, 0, 0, 100], [100, 100, 100, 0]]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "arena.map").write_bytes(text.encode())
        return load_map(tmp_path / "arena.map")

    return load


def test_the_first_line_is_row_0_and_cells_are_a_metre_wide(load):
    grid = load(ARENA)
    assert grid.occupancy.tolist() == CELLS
    assert (grid.resolution, grid.origin) == (1.0, (0.0, 0.0, 0.0))


@pytest.mark.parametrize(
    "text",
    [
        ARENA.replace("\n", "\r\n"),
        ARENA.replace("\n", " \n"),
        ARENA.replace("height 2\nwidth 4", "Width\t4\nHeight  2"),
        "\ufeff" + ARENA,
        ARENA + "\n\n",
        ARENA.rstrip(),
    ],
)
def test_ordinary_variations_read_alike(load, text):
    assert load(text).occupancy.tolist() == CELLS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (ARENA, "", "not a MovingAI map"),
        ("map\n", "", "not a MovingAI map"),
        ("height 2", "height -2", "not a MovingAI map"),
        ("height 2", "height 0", "empty"),
        ("height 2", "height 3", "height is 3 but there are 2 rows"),
        ("height 2", "height 1", "height is 1 but there are more rows"),
        ("height 2", "height 99999999999", "past the limit"),
        ("OTW.", "OTW", "width is 4 but line 6 has 3 cells"),
        ("OTW.", "OT#.", "line 6 holds '#'"),
        ("OTW.", "OTé.", "line 6 holds 'é'"),
    ],
)
def test_a_fault_is_named(load, old, new, message):
    with pytest.raises(MapError, match=rf"arena\.map: .*{message}"):
        load(ARENA.replace(old, new))


def test_every_public_map_has_its_scenarios_on_free_cells():
    paths = sorted(shared("movingai").glob("*.map"))
    assert paths
    for path in paths:
        scenarios = np.loadtxt(f"{path}.scen", int, skiprows=1, usecols=range(2, 8))
        width, height, start_col, start_row, goal_col, goal_row = scenarios.T
        grid = load_map(path)
        assert grid.shape == (height[0], width[0])
        assert not grid.occupancy[start_row, start_col].any()
        assert not grid.occupancy[goal_row, goal_col].any()
