"""A map's image as 8-bit grey, converted as GraphicsMagick does it for Nav2's map server."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from astar_planner.errors import MapError
from astar_planner.formats.netpbm import read_unusual_netpbm
from astar_planner.model.grid import check_size

FORMATS = ("PPM", "PNG", "BMP", "JPEG", "GIF", "TIFF")
# Weights of red, green and blue, and an offset that rounds up from .999, as GraphicsMagick does.
LUMA = (0.299, 0.587, 0.114, -0.4985)
STEP_OF_16_BITS = 65535 // 255
# Pillow stretches these greys to 8 bits. Older releases leave out the one declared transparent.
STRETCH_BY_RAW_MODE = {"1": 255, "L;2": 85, "L;4": 17}


class Pixels(NamedTuple):
    """Indexed [row, col], top row first. `see_through` is None if the image can have no alpha."""

    grey: NDArray[np.uint8]
    see_through: NDArray[np.bool_] | None = None


def read_image(path: Path) -> Pixels:
    pillows_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None  # ours is higher
    try:
        return _decode(path)
    except MapError as error:
        fault = str(error)
    except Image.UnidentifiedImageError:
        fault = "not an image of a known kind: save it as PGM, PNG or BMP"
    except Exception as error:  # a damaged file can make a decoder raise nearly anything
        fault = f"cannot be read ({str(error) or type(error).__name__}): copy or save it again"
    finally:
        Image.MAX_IMAGE_PIXELS = pillows_limit
    raise MapError(f"image {path}: {fault}")


def _decode(path: Path) -> Pixels:
    if (samples := read_unusual_netpbm(path)) is not None:
        return _to_pixels(Image.fromarray(samples))
    with Image.open(path, formats=FORMATS) as image:
        check_size(image.height, image.width)
        image.verify()  # decoding alone skips a PNG's checksums
    with Image.open(path, formats=FORMATS) as image:
        return _to_pixels(image)


def _to_pixels(image: Image.Image) -> Pixels:
    if image.mode == "F":
        raise MapError("its pixels are floating point: save it with 8 or 16 bits a pixel")
    if image.mode.startswith("I"):
        deep = np.asarray(image)
        key = image.info.get("transparency")
        grey = (deep // STEP_OF_16_BITS).astype(np.uint8)
        return Pixels(grey, None if key is None else deep == key)
    see_through = _see_through(image)
    image.info.pop("transparency", None)
    if image.mode not in ("1", "L", "LA"):
        image = _in_mode(image, "RGB").convert("L", LUMA)
    return Pixels(np.asarray(_in_mode(image, "L")), see_through)


def _see_through(image: Image.Image) -> NDArray[np.bool_] | None:
    if "A" in image.getbands():
        return np.asarray(image.getchannel("A")) < 255
    if "transparency" not in image.info and image.mode != "P":  # a palette may hold the alpha
        return None
    if image.format == "PNG" and image.mode in ("1", "L"):
        stretch = STRETCH_BY_RAW_MODE.get(image.tile[0][3], 1)  # type: ignore[attr-defined]
        key = image.info["transparency"]
        return np.asarray(image.convert("L")) == (key * stretch if key < stretch else key)
    return _see_through(image.convert("RGBA"))


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """As `convert`, without its copy of an image that is in that mode already."""
    return image if image.mode == mode else image.convert(mode)
