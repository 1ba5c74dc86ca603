"""Map files, written byte by byte so that no test depends on what Pillow can save."""

import struct
import zlib

import numpy as np

YAML = """\
image: office.pgm
resolution: 0.05
origin: [-1.5, 2.0, 0.25]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def write_map(folder, content, text=YAML, **keys):
    """Write office.yaml, with `keys` replaced, and `content` as its image. Returns the YAML."""
    lines = [line for line in text.splitlines(True) if line.split(":")[0] not in keys]
    lines += [f"{key}: {value}\n" for key, value in keys.items() if value is not None]
    (folder / "office.pgm").write_bytes(content)  # an image is known by its content, not its name
    (folder / "office.yaml").write_bytes("".join(lines).encode())
    return folder / "office.yaml"


def netpbm(samples, white=255, as_text=False):
    samples = np.array(samples)
    kind = (2 if as_text else 5) + (samples.ndim == 3)
    header = f"P{kind}\n# a map\n{samples.shape[1]} {samples.shape[0]}\n{white}\n".encode()
    if as_text:
        return header + " ".join(map(str, samples.ravel())).encode()
    return header + samples.astype("u1" if white < 256 else ">u2").tobytes()


def png(samples, colour_type=GREY, bits=8, size=None, **chunks):
    """`size` is the (width, height) to claim; `chunks` are such as PLTE and tRNS."""
    samples = np.array(samples)
    rows = samples.astype(">u2" if bits == 16 else "u1").reshape(len(samples), -1)
    if bits < 8:
        digits = np.unpackbits(rows[..., None], axis=2)[..., -bits:]
        rows = np.packbits(digits.reshape(len(rows), -1), axis=1)
    size = size or samples.shape[1::-1]
    chunks = {
        "IHDR": struct.pack(">IIBB3x", *size, bits, colour_type),
        **chunks,
        "IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)),
        "IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*each) for each in chunks.items())


def _chunk(name, content):
    named = name.encode() + bytes(content)
    return struct.pack(">I", len(content)) + named + struct.pack(">I", zlib.crc32(named))
