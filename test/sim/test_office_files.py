"""The committed map and world against the floor plan, and against each other."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage

from astar_planner import Settings, load_map
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.sim.kinematics import RobotModel
from support.driving import BODY_RADIUS
from support.shared import ROOT
from worlds.generate import BODIES, generate

GRID = load_map(ROOT / "maps/office.yaml")
WORLD = ElementTree.parse(ROOT / "worlds/office.sdf")


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def inside_solids(x, y, growth):
    inside = np.zeros(x.shape, bool)
    for solid in WORLD.iterfind(".//model[@name='building']//collision"):
        centre_x, centre_y, *_, yaw = numbers(solid, "pose")
        local = (x - centre_x + 1j * (y - centre_y)) * np.exp(-1j * yaw)
        if solid.find("geometry/box") is None:
            inside |= np.abs(local) < numbers(solid, ".//radius")[0] + growth
        else:
            length, width, _ = numbers(solid, ".//size")
            inside |= (abs(local.real) < length / 2 + growth) & (
                abs(local.imag) < width / 2 + growth
            )
    return inside


def test_both_are_what_the_floor_plan_gives(tmp_path):
    generate(tmp_path, tmp_path)
    fresh = load_map(tmp_path / "office.yaml")
    assert fresh.same_geometry(GRID), "run `make world`"
    assert np.array_equal(fresh.occupancy, GRID.occupancy), "run `make world`"
    for name in BODIES:
        assert (tmp_path / name).read_text() == (ROOT / "worlds" / name).read_text()


def test_free_cells_hold_nothing_solid_and_occupied_cells_do():
    rows, cols = np.nonzero(GRID.occupancy == 0)
    for right, up in [(0.01, 0.01), (0.01, 0.99), (0.99, 0.01), (0.99, 0.99)]:
        assert not inside_solids(*GRID.to_world(cols + right, rows + up), growth=0).any()
    centres = GRID.centre_of(np.nonzero(GRID.occupancy == 100))
    assert inside_solids(*centres, growth=GRID.resolution / math.sqrt(2)).all()


def test_the_robot_starts_in_the_open_and_fits_through_every_door():
    clearance = ndimage.distance_transform_edt(GRID.occupancy == 0) * GRID.resolution
    regions, _ = ndimage.label(clearance > 0.35)
    start = GRID.cell_at(0, 0)
    assert clearance[start] > 1
    assert (regions[clearance > 0.5] == regions[start]).all()


def test_the_world_downloads_nothing():
    assert WORLD.findall(".//uri") == []


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (".//collision[@name='body']//radius", BODY_RADIUS),
        (".//max_linear_acceleration", RobotModel().max_acceleration),
        (".//max_angular_acceleration", RobotModel().max_turn_acceleration),
    ],
)
def test_both_simulators_have_the_same_robot(path, value):
    assert numbers(WORLD, path) == [value]


def test_the_long_robot_is_the_one_that_its_parameter_file_describes():
    world = ElementTree.parse(ROOT / "worlds/office_amr.sdf")
    corners = Settings(**load_parameters(ROOT / "config/amr.yaml")).polygon
    assert (2 * abs(corners) == numbers(world, ".//collision[@name='body']//size")[:2]).all()
