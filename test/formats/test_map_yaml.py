import pytest

from astar_planner import MapError, load_map
from support.map_files import YAML, netpbm, write_map

IMAGE = netpbm([[0, 205, 254], [254, 254, 0]])
CELLS = [[0, 0, 100], [100, -1, 0]]


def assert_is_the_office(grid):
    assert grid.occupancy.tolist() == CELLS
    assert (grid.resolution, grid.origin) == (0.05, (-1.5, 2.0, 0.25))


def test_the_bottom_row_of_the_image_is_row_0(tmp_path, caplog):
    assert_is_the_office(load_map(write_map(tmp_path, IMAGE)))
    assert not caplog.records


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "  # a remark\n\n"),
        (": ", ":\t"),
        (": ", ":\N{NO-BREAK SPACE}"),
        ("image", "\ufeffimage"),
        ("image", "%YAML 1.1\n---\nimage"),
        ("image", "mode: Trinary\nimage"),
        ("image", "floor: {level: 2}\nimage"),
        ("0.196\n", "0.196\n---\n"),
        ("office.pgm", "'./office.pgm'"),
        ("0.05", "5e-2"),
        ("0.05", ".05"),
        ("0.05", '"0.05"'),
        ("negate: 0", "negate: false"),
        ("negate: 0", "negate: No"),
        ("[-1.5, 2.0, 0.25]", "\n- -1.5\n- +2\n- 0.25"),
    ],
)
def test_ordinary_spellings_read_alike(tmp_path, old, new):
    assert_is_the_office(load_map(write_map(tmp_path, IMAGE, YAML.replace(old, new))))


@pytest.mark.parametrize("word", ["1", "2", "-1", "true", "True", "yes"])
def test_negate_makes_white_occupied(tmp_path, word):
    grid = load_map(write_map(tmp_path, netpbm([[0, 255]]), negate=word))
    assert grid.occupancy.tolist() == [[0, 100]]


@pytest.mark.parametrize("folder", ["/home/robot/maps/", "C:\\maps\\", "~/maps/", "../maps/"])
def test_an_image_path_from_another_computer_uses_the_file_beside(tmp_path, caplog, folder):
    assert_is_the_office(load_map(write_map(tmp_path, IMAGE, image=f"{folder}office.pgm")))
    (notice,) = caplog.messages
    assert folder in notice
    assert str(tmp_path / "office.pgm") in notice


def test_an_image_path_that_exists_wins_over_the_file_beside(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/office.pgm").write_bytes(IMAGE)
    for name in ("scans/office.pgm", tmp_path / "scans/office.pgm"):
        assert_is_the_office(load_map(write_map(tmp_path, netpbm([[0]]), image=name)))


@pytest.mark.parametrize("key", [line.split(":")[0] for line in YAML.splitlines()])
def test_a_missing_key_is_named_with_an_example(tmp_path, key):
    with pytest.raises(MapError, match=rf"office\.yaml: {key} is missing: add .*'{key}: "):
        load_map(write_map(tmp_path, IMAGE, **{key: None}))


@pytest.mark.parametrize(
    ("key", "value", "fix"),
    [
        ("image", "", "a file name"),
        ("image", "lobby.pgm", "put it there"),
        ("resolution", "0,05", "decimal point"),
        ("resolution", ".nan", "metres per cell"),
        ("resolution", "nan", "metres per cell"),
        ("resolution", "0", "from 0.0001"),
        ("resolution", "[0.05]", "metres per cell"),
        ("origin", "[-1,5, 2,0, 0]", "decimal points"),
        ("origin", "[1, 2]", "x, y and yaw"),
        ("origin", "[1, 2, -nan]", "x, y and yaw"),
        ("origin", "123", "x, y and yaw"),
        ("origin", "{x: 1, y: 2, yaw: 0}", "x, y and yaw"),
        ("origin", "[1e300, 0, 0]", "within"),
        ("negate", "maybe", "true or false"),
        ("occupied_thresh", "65", "from 0 to 1"),
        ("free_thresh", "0,196", "decimal point"),
        ("mode", "binary", "trinary, scale or raw"),
    ],
)
def test_a_bad_value_names_the_file_the_key_and_the_fix(tmp_path, key, value, fix):
    with pytest.raises(MapError, match=rf"office\.yaml: {key} .*{fix}"):
        load_map(write_map(tmp_path, IMAGE, **{key: value}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (YAML + "resolution: 0.1\n", "resolution is given again on line 7"),
        (YAML.replace("negate", "  negate"), "not valid YAML near line 4"),
        ("", "not a map YAML"),
        ("- office.pgm", "not a map YAML"),
        ("\0", "not YAML text"),
        ("a:\n" + "- " * 2000, "not YAML text"),
        ("#" * 1_000_001, "over 1,000,000 bytes"),
    ],
    ids=lambda value: value[:20].encode("unicode_escape").decode(),
)
def test_a_bad_document_is_explained(tmp_path, text, message):
    with pytest.raises(MapError, match=rf"office\.yaml: {message}"):
        load_map(write_map(tmp_path, IMAGE, text))
