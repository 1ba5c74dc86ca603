"""The committed maps and worlds against the floor plans, and against each other."""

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
from worlds.generate import BUILDINGS, generate

GRID = load_map(ROOT / "maps/office.yaml")


def model(name):
    return ElementTree.parse(ROOT / f"worlds/models/{name}.sdf")


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def inside_solids(building, x, y, growth):
    inside = np.zeros(x.shape, bool)
    for solid in model(building).iterfind(".//collision"):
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


def test_all_are_what_the_floor_plans_give(tmp_path):
    (tmp_path / "models").mkdir()
    generate(tmp_path, tmp_path)
    for name in BUILDINGS:
        fresh = load_map(tmp_path / f"{name}.yaml")
        shipped = load_map(ROOT / f"maps/{name}.yaml")
        assert fresh.same_geometry(shipped), "run `make world`"
        assert np.array_equal(fresh.occupancy, shipped.occupancy), "run `make world`"
    for file in tmp_path.rglob("*.sdf"):
        assert file.read_text() == (ROOT / "worlds" / file.relative_to(tmp_path)).read_text()


@pytest.mark.parametrize("name", BUILDINGS)
def test_free_cells_hold_nothing_solid_and_occupied_cells_do(name):
    grid = load_map(ROOT / f"maps/{name}.yaml")
    rows, cols = np.nonzero(grid.occupancy == 0)
    for right, up in [(0.01, 0.01), (0.01, 0.99), (0.99, 0.01), (0.99, 0.99)]:
        assert not inside_solids(name, *grid.to_world(cols + right, rows + up), growth=0).any()
    centres = grid.centre_of(np.nonzero(grid.occupancy == 100))
    assert inside_solids(name, *centres, growth=grid.resolution / math.sqrt(2)).all()


def test_the_robot_starts_in_the_open_and_fits_through_every_door():
    clearance = ndimage.distance_transform_edt(GRID.occupancy == 0) * GRID.resolution
    regions, _ = ndimage.label(clearance > 0.35)
    start = GRID.cell_at(0, 0)
    assert clearance[start] > 1
    assert (regions[clearance > 0.5] == regions[start]).all()


def test_the_worlds_download_nothing():
    for file in (ROOT / "worlds").rglob("*.sdf"):
        for uri in ElementTree.parse(file).iterfind(".//uri"):
            assert (ROOT / "worlds/models" / uri.text).is_file()


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("round", ".//collision[@name='body']//radius", BODY_RADIUS),
        ("differential_drive", ".//max_linear_acceleration", RobotModel().max_acceleration),
        ("differential_drive", ".//max_angular_acceleration", RobotModel().max_turn_acceleration),
        ("forklift", ".//max_acceleration", RobotModel().max_acceleration),
    ],
)
def test_both_simulators_have_the_same_robot(name, path, value):
    assert numbers(model(name), path) == [value]


@pytest.mark.parametrize("name", ["amr", "forklift"])
def test_a_long_robot_is_the_one_that_its_parameter_file_describes(name):
    body = model(name).find(".//collision[@name='body']")
    corners = Settings(**load_parameters(ROOT / f"config/{name}.yaml")).polygon
    assert numbers(body, "pose")[:2] == pytest.approx(corners.mean(axis=0))
    assert numbers(body, ".//size")[:2] == pytest.approx(np.ptp(corners, axis=0))
