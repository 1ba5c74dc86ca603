import io
import random
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from astar_planner import MapError, load_map
from astar_planner.limits import MAX_CELLS
from support.map_files import PALETTE, RGBA, netpbm, png, write_map
from support.shared import ROOT, shared

GREYS = np.random.default_rng(0).integers(0, 256, (6, 8))


def bmp(size=None):
    file = io.BytesIO()
    Image.fromarray(GREYS.astype(np.uint8)).convert("RGB").save(file, "BMP")
    content = bytearray(file.getvalue())
    if size:
        struct.pack_into("<ii", content, 18, *size)
    return bytes(content)


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_path_may_be_text_with_a_tilde_and_any_case_of_suffix(tmp_path, monkeypatch):
    write_map(tmp_path, netpbm([[0]])).rename(tmp_path / "office.YML")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert load_map("~/office.YML").occupancy.tolist() == [[100]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.yaml", "No such file"),
        ("absent.map", "No such file"),
        ("folder.yaml", "Is a directory"),
        ("office.pgm", "give the .yaml that describes the image"),
    ],
)
def test_a_wrong_path_is_explained(tmp_path, name, message):
    (tmp_path / "folder.yaml").mkdir()
    with pytest.raises(MapError, match=f"{name}: .*{message}"):
        load_map(tmp_path / name)


def test_loading_does_not_import_numba(tmp_path):
    code = "import sys, astar_planner; astar_planner.load_map(sys.argv[1]); print(*sys.modules)"
    assert "numba" not in run_python(code, write_map(tmp_path, netpbm([[0]]))).split()


def test_every_public_map_loads_at_its_size():
    paths = sorted(shared("maps").rglob("*.yaml"))
    assert paths
    for path in paths:
        grid = load_map(path)
        assert grid.occupancy.min() < grid.occupancy.max(), path
    assert load_map(shared("maps/nav2/warehouse.yaml")).shape == (1674, 1006)


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content))
        noise = rng.choice([rng.randbytes(1), bytes(rng.choices(b"09 \n-:,[{&*!#'", k=2)), b""])
        content[at : at + rng.randint(0, 2)] = noise
    return content


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("office.yaml", None),
        ("office.pgm", netpbm(GREYS)),
        ("office.pgm", netpbm(GREYS, as_text=True)),
        ("office.pgm", netpbm(GREYS * 4, white=1023)),
        ("office.pgm", png(np.dstack([GREYS] * 4), RGBA)),
        ("office.pgm", png(GREYS % 2, PALETTE, PLTE=range(6), tRNS=[0])),
        ("office.pgm", bmp()),
        ("arena.map", b"type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"),
    ],
    ids=["yaml", "pgm", "ascii", "deep", "rgba", "palette", "bmp", "movingai"],
)
def test_a_mutated_file_gives_a_map_or_a_one_line_error(tmp_path, name, content):
    yaml_path = write_map(tmp_path, netpbm(GREYS))
    path = tmp_path / name if name.endswith(".map") else yaml_path
    content = content or yaml_path.read_bytes()
    rng, messages = random.Random(0), []
    for _ in range(300):
        (tmp_path / name).write_bytes(mutated(content, rng))
        try:
            load_map(path)
        except MapError as error:
            messages.append(str(error))
    assert messages
    assert all(each.startswith(f"{path}: ") and "\n" not in each for each in messages)


LOAD_WITH_50_MB_TO_SPARE = """
import resource, sys
from pathlib import Path
from astar_planner import MapError, load_map

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 50_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        load_map(path)
    except MapError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the memory in use from /proc")
@pytest.mark.parametrize("size", [(25_001, 10_000), (60_000, 60_000), (1_000_001, 1)])
def test_a_header_past_the_limit_is_refused_before_allocating(tmp_path, size):
    images = [b"P5 %d %d 255 " % size, b"P2 %d %d 255 " % size, png([[0]], size=size), bmp(size)]
    paths = [tmp_path / "arena.map"]
    paths[0].write_bytes(b"type octile\nwidth %d\nheight %d\nmap\n" % size)
    for number, image in enumerate(images):
        (folder := tmp_path / str(number)).mkdir()
        paths.append(write_map(folder, image))
    errors = run_python(LOAD_WITH_50_MB_TO_SPARE, *paths).splitlines()
    assert ["past the limit" in error for error in errors] == [True] * len(paths), errors


@pytest.mark.filterwarnings("error")
def test_a_map_at_the_limit_loads_and_leaves_pillows_own_limit_alone(tmp_path):
    pillows_limit = Image.MAX_IMAGE_PIXELS
    white = b"P4 25000 10000 " + bytes(MAX_CELLS // 8)
    grid = load_map(write_map(tmp_path, white))
    assert grid.occupancy.size == MAX_CELLS
    assert not grid.occupancy.any()
    assert pillows_limit == Image.MAX_IMAGE_PIXELS
