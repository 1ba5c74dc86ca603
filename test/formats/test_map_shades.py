import pytest

from astar_planner import load_map
from support.map_files import GREY_ALPHA, netpbm, png, write_map


@pytest.fixture
def cells(tmp_path):
    def cells(greys, **keys):
        return load_map(write_map(tmp_path, netpbm([greys]), **keys)).occupancy[0].tolist()

    return cells


def test_trinary_has_three_bands(cells):
    assert cells([0, 89, 90, 205, 206, 255]) == [100, 100, -1, -1, 0, 0]


def test_thresholds_are_inclusive(cells):
    assert cells([0, 1, 254, 255], occupied_thresh=1, free_thresh=0) == [100, -1, -1, 0]


def test_a_grey_on_a_threshold_falls_as_in_float32(cells):
    # 1 - 153/255 is 0.4 in float64, and just under it in float32.
    assert cells([152, 153], occupied_thresh=0.4) == [100, -1]


def test_free_wins_where_thresholds_overlap_and_a_notice_says_so(cells, caplog):
    assert cells([0, 128, 255], occupied_thresh=0.2, free_thresh=0.65) == [100, 0, 0]
    assert "swapped" in caplog.text


def test_scale_grades_the_band_between(cells):
    greys = [0, 89, 90, 128, 204, 255]
    assert cells(greys, mode="scale") == [100, 100, 99, 67, 1, 0]


def test_scale_with_equal_thresholds_has_no_band(cells):
    assert cells([127, 128], mode="scale", occupied_thresh=0.5, free_thresh=0.5) == [100, 0]


def test_raw_ignores_negate_and_thresholds(cells):
    greys = [0, 37, 100, 101, 205, 255]
    assert cells(greys, mode="raw", negate=1, free_thresh=25) == [0, 37, 100, -1, -1, -1]


@pytest.mark.parametrize(
    ("mode", "expected"), [("trinary", [100, -1, -1]), ("scale", [100, -1, -1]), ("raw", [0, 0, 0])]
)
def test_anything_but_full_opacity_is_unknown_except_in_raw(tmp_path, mode, expected):
    image = png([[(0, 255), (0, 254), (0, 0)]], GREY_ALPHA)
    assert load_map(write_map(tmp_path, image, mode=mode)).occupancy.tolist() == [expected]


def test_grey_205_stays_unknown_with_one_notice(cells, caplog):
    assert cells([204, 205, 205, 206], free_thresh=0.25) == [0, -1, -1, 0]
    (notice,) = caplog.messages
    assert "office.yaml: grey 205" in notice
    assert "free_thresh 0.25" in notice


@pytest.mark.parametrize(
    ("greys", "keys", "expected"),
    [
        ([205], {}, [-1]),
        ([254], {"free_thresh": 0.25}, [0]),
        ([205], {"free_thresh": 0.25, "mode": "scale"}, [0]),
        ([205, 50], {"free_thresh": 0.25, "negate": 1}, [100, 0]),
    ],
)
def test_no_notice_where_the_rule_for_205_changes_nothing(cells, caplog, greys, keys, expected):
    assert cells(greys, **keys) == expected
    assert not caplog.records
