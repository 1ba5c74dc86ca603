"""The layout that the launch gives RViz."""

import numpy as np
import pytest
import yaml

from astar_planner import GridMap, load_map
from astar_planner.formats.rviz import fitted_layout, view_of
from support.shared import ROOT

LAYOUT = ROOT / "config/planner.rviz"
WINDOW = np.array([1000, 790])  # pixels beside the panel


def manager(*files):
    return yaml.safe_load(fitted_layout(LAYOUT, *files))["Visualization Manager"]


@pytest.mark.parametrize("name", ["office.yaml", "stockroom.yaml", "wall.map"])
def test_every_wall_is_in_view_and_the_map_fills_it(name):
    file = str(ROOT / "maps" / name)
    grid = load_map(file)
    view = manager(file, "")["Views"]["Current"]
    rows, cols = np.nonzero(grid.occupancy >= 0)
    places = np.column_stack(grid.to_world(cols, rows))
    shares = np.abs(places - (view["X"], view["Y"])) * view["Scale"] / (WINDOW / 2)
    assert 0.75 < shares.max() < 1


def test_an_unknown_border_is_left_out():
    occupancy = np.full((3000, 3000), -1)
    occupancy[1000:1400, 2000:2400] = 0
    view = view_of(GridMap(occupancy, 0.05))
    assert view.centre[0] == pytest.approx(110, abs=0.5)
    assert view.pixel * WINDOW[1] < 35


def test_without_a_good_map_the_layout_is_the_files_own():
    own = yaml.safe_load(LAYOUT.read_text())["Visualization Manager"]
    assert manager("", "") == manager("absent.yaml", "") == own
    assert manager("", "mask.yaml") != own
