import io

import numpy as np
import pytest
from PIL import Image

from astar_planner import MapError
from astar_planner.formats.map_image import read_image
from support.map_files import GREY, GREY_ALPHA, PALETTE, RGB, RGBA, netpbm, png

GREYS = np.array([[0, 85, 170], [255, 255, 0]])
COLOURS = np.dstack([GREYS] * 3)
OPAQUE = np.full_like(GREYS, 255)
FOUR_GREYS = np.repeat([0, 85, 170, 255], 3).tolist()


def saved(mode, kind):
    file = io.BytesIO()
    Image.fromarray(GREYS.astype(np.uint8)).convert(mode).save(file, kind)
    return file.getvalue()


ENCODINGS = {
    "pgm": netpbm(GREYS),
    "pgm ascii": netpbm(GREYS, as_text=True),
    "pgm ascii crlf": netpbm(GREYS, as_text=True).replace(b"\n", b"\r\n"),
    "pgm ascii comment": netpbm(GREYS, as_text=True).replace(b" 170 ", b" 170 # row 1\n"),
    "pgm white 15": netpbm(GREYS // 17, white=15),
    "pgm white 1023": netpbm(GREYS * 1023 // 255, white=1023),
    "pgm 16-bit": netpbm(GREYS * 257, white=65535),
    "pgm 16-bit ascii": netpbm(GREYS * 257, white=65535, as_text=True),
    "ppm": netpbm(COLOURS),
    "ppm ascii": netpbm(COLOURS, as_text=True),
    "png": png(GREYS),
    "png 2-bit": png(GREYS // 85, bits=2),
    "png 4-bit": png(GREYS // 17, bits=4),
    "png 16-bit": png(GREYS * 257, bits=16),
    "png palette": png(GREYS // 85, PALETTE, PLTE=FOUR_GREYS),
    "png rgb": png(COLOURS, RGB),
    "png rgb 16-bit": png(COLOURS * 257, RGB, bits=16),
    "png grey alpha": png(np.dstack([GREYS, OPAQUE]), GREY_ALPHA),
    "png rgba": png(np.dstack([COLOURS, OPAQUE]), RGBA),
    "bmp": saved("L", "BMP"),
    "bmp rgb": saved("RGB", "BMP"),
    "gif": saved("L", "GIF"),
    "tiff": saved("L", "TIFF"),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "office.pgm").write_bytes(content)
        return read_image(tmp_path / "office.pgm")

    return read


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_gives_the_same_greys(read, name):
    grey, see_through = read(ENCODINGS[name])
    assert grey.tolist() == GREYS.tolist()
    assert not np.any(see_through)


@pytest.mark.parametrize("content", [png([[0, 1]], bits=1), b"P4 2 1 \x80"])
def test_one_bit_images_are_black_and_white(read, content):
    assert read(content).grey.tolist() == [[0, 255]]


def test_colour_becomes_luma_rounded_down_below_999_thousandths(read):
    colours = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (205, 205, 204), (2, 0, 100), (1, 0, 50)]
    # 76.245, 149.685, 29.07, 204.886, 11.998 and 5.999
    assert read(png([colours], RGB)).grey.tolist() == [[76, 149, 29, 204, 11, 6]]


def test_a_grey_stored_as_colour_keeps_its_value(read):
    greys = np.arange(256)[None]
    assert np.array_equal(read(png(np.dstack([greys] * 3), RGB)).grey, greys)


@pytest.mark.parametrize("encode", [lambda v: png(v, bits=16), lambda v: netpbm(v, white=65535)])
def test_16_bits_are_divided_by_257(read, encode):
    assert read(encode([[256, 257, 65534, 65535]])).grey.tolist() == [[0, 1, 254, 255]]


@pytest.mark.parametrize(
    "content",
    [
        png([[(9, 255), (9, 254)]], GREY_ALPHA),
        png([[(9, 9, 9, 255), (9, 9, 9, 254)]], RGBA),
        png([[0, 1]], PALETTE, PLTE=FOUR_GREYS, tRNS=[255, 254]),
        png([[0, 1]], PALETTE, PLTE=FOUR_GREYS, tRNS=[255, 0]),
        png([[(9, 9, 8), (9, 9, 9)]], RGB, tRNS=[0, 9] * 3),
        *(png([[0, 1]], GREY, bits, tRNS=[0, 1]) for bits in (1, 2, 4, 8, 16)),
        png([[1, 3]], GREY, 2, tRNS=[0, 3]),
        png([[1, 15]], GREY, 4, tRNS=[0, 15]),
    ],
    ids=range(12),
)
def test_every_kind_of_transparency_is_seen(read, content):
    assert read(content).see_through.tolist() == [[False, True]]


@pytest.mark.parametrize("name", ["pgm", "pgm ascii", "pgm 16-bit", "ppm", "png", "bmp"])
def test_an_image_cut_anywhere_in_its_pixels_is_refused(read, name):
    content = ENCODINGS[name]
    after_the_pixels = {"png": 4, "bmp": 1}.get(name, 0)
    for length in range(len(content) - after_the_pixels):
        with pytest.raises(MapError, match=r"image .*office\.pgm: "):
            read(content[:length])


def test_a_png_with_a_wrong_checksum_is_refused(read):
    content = bytearray(png(GREYS))
    content[content.index(b"IEND") - 5] ^= 1
    with pytest.raises(MapError, match="checksum"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>", "save it as PGM, PNG or BMP"),
        (b"P2 2 1 255 0 256", "2 values from 0 to 255"),
        (b"P2 2 1 255 0 -1", "whole numbers"),
        (b"P2 2 1 255 0 0.5", "whole numbers"),
        (b"P5 1 1 0 \0", "maximum value is 0"),
        (b"P2 0 0 255 ", "empty"),
        (saved("F", "TIFF"), "floating point"),
    ],
    ids=range(7),
)
def test_a_bad_image_is_explained(read, content, message):
    with pytest.raises(MapError, match=message):
        read(content)
