"""From shades of grey to occupancy, by the rules and the arithmetic of Jazzy's map server."""

import logging
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.formats.map_image import Pixels
from astar_planner.model.grid import FREE, OCCUPIED, UNKNOWN_OCCUPANCY

MODES = ("trinary", "scale", "raw")
SAVED_UNKNOWN = 205  # the grey that map savers write for unknown cells

logger = logging.getLogger(__name__)


class Shading(NamedTuple):
    """The keys of a map YAML that say what each grey means."""

    mode: str
    negate: bool
    occupied_thresh: float
    free_thresh: float


def to_occupancy(pixels: Pixels, shading: Shading, source: str) -> NDArray[np.int8]:
    """One cell for each pixel. Notices name `source`."""
    table = _occupancy_by_grey(shading)
    greys = bytearray(pixels.grey.data)
    if shading.mode != "raw" and shading.free_thresh > shading.occupied_thresh:
        logger.warning("%s: free_thresh is above occupied_thresh: are the two swapped?", source)
    if shading.mode == "trinary" and table[SAVED_UNKNOWN] == FREE:
        table[SAVED_UNKNOWN] = UNKNOWN_OCCUPANCY
        if SAVED_UNKNOWN in greys:
            logger.warning(
                "%s: grey 205, the map saver's unknown, stays unknown although free_thresh %g "
                "would make it free. Set free_thresh to 0.196, or allow_unknown to plan there",
                source,
                shading.free_thresh,
            )
    cells = np.frombuffer(greys.translate(table.tobytes()), np.int8).reshape(pixels.grey.shape)
    if shading.mode != "raw" and pixels.see_through is not None:
        cells[pixels.see_through] = UNKNOWN_OCCUPANCY
    return cells


def _occupancy_by_grey(shading: Shading) -> NDArray[np.int8]:
    grey = np.arange(256)
    if shading.mode == "raw":
        return np.where(grey <= OCCUPIED, grey, UNKNOWN_OCCUPANCY).astype(np.int8)
    # In float32 throughout: a grey that lies on a threshold falls differently in float64.
    brightness = grey.astype(np.float32) / np.float32(255)
    chance = brightness if shading.negate else np.float32(1) - brightness
    free = np.float32(shading.free_thresh)
    occupied = np.float32(shading.occupied_thresh)
    table = np.full(256, UNKNOWN_OCCUPANCY, np.int8)
    table[chance >= occupied] = OCCUPIED
    table[chance <= free] = FREE
    if shading.mode == "scale":
        between = (chance > free) & (chance < occupied)
        span = np.float32(shading.occupied_thresh - shading.free_thresh)
        percent = (chance[between] - free) / span * np.float32(100)
        table[between] = np.floor(percent.astype(float) + 0.5).clip(FREE, OCCUPIED)
    return table
