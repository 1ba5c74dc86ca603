"""PGM and PPM files that are ASCII, or whose white is not 255.

Pillow 9.0 refuses the first kind and misreads the second; later ones take a Python step a pixel.
"""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from astar_planner.model.grid import check_size

COMMENT = rb"#[^\r\n]*[\r\n]"
HEADER = re.compile(rb"P([2356])" + 3 * (rb"(?:\s|" + COMMENT + rb")+(\d{1,10})") + rb"\s")
MAX_HEADER_BYTES = 65536
ASCII_KINDS, COLOUR_KINDS = (2, 3), (3, 6)


def read_unusual_netpbm(path: Path) -> NDArray[np.uint8] | None:
    """8-bit samples, as [row, col] or [row, col, channel]. None for any other kind of file."""
    with path.open("rb") as file:
        if not (header := HEADER.match(file.read(MAX_HEADER_BYTES))):
            return None
        kind, width, height, white = map(int, header.groups())
        if kind not in ASCII_KINDS and white == 255:
            return None
        check_size(height, width)
        if not 0 < white <= 65535:
            raise ValueError(f"its maximum value is {white}")
        file.seek(header.end())
        body = file.read()
    shape = (height, width, 3) if kind in COLOUR_KINDS else (height, width)
    count = int(np.prod(shape))
    if kind in ASCII_KINDS:
        samples = _numbers(body)[:count]
    else:
        samples = np.frombuffer(body, np.uint8 if white <= 255 else ">u2", count)
    if samples.size < count or samples.max() > white:
        raise ValueError(f"it must hold {count} values from 0 to {white}")
    to_8_bits = (np.arange(white + 1) * 255 // white).astype(np.uint8)
    return to_8_bits[samples].reshape(shape)


def _numbers(body: bytes) -> NDArray[np.int64]:
    digits = re.sub(COMMENT, b" ", body).strip()
    if digits.translate(None, delete=b"0123456789 \t\r\n"):
        raise ValueError("its pixels are not all whole numbers")
    return np.fromstring(digits, np.int64, sep=" ")
