"""Where two maps differ, to the nearest tile. A band is a row of tiles."""

import numpy as np

from astar_planner.kernels.compiler import kernel
from astar_planner.model.arrays import Array, GridPoses, Occupancy

TILE = 8  # cells a side, so that a tile's width is one 64-bit word


@kernel
def span_beside(poses: GridPoses, margin: float, spans: Array) -> None:
    """Widen each band's (first, end) columns to the cells within `margin` of a line."""
    for index in range(len(poses)):
        a = poses[max(index - 1, 0)]
        b = poses[index]
        low = max(int(min(a[1], b[1]) - margin) // TILE, 0)
        high = min(int(max(a[1], b[1]) + margin) // TILE + 1, len(spans))
        for band in range(low, high):
            spans[band, 0] = min(spans[band, 0], max(int(min(a[0], b[0]) - margin), 0))
            spans[band, 1] = max(spans[band, 1], int(max(a[0], b[0]) + margin) + 1)


@kernel
def mark_differences(
    old: Occupancy, new: Occupancy, spans: Array, words: Array, tiles: Array
) -> None:
    """Within the `spans`. `words` is scratch, with a uint64 for each tile of a band."""
    rows, cols = old.shape
    for band in range(len(tiles)):
        first = spans[band, 0] // TILE
        end = min(spans[band, 1], cols)
        differences = words.view(np.int8)[first * TILE : end]
        for tile in range(first, (end + TILE - 1) // TILE):
            words[tile] = 0
        for row in range(band * TILE, min((band + 1) * TILE, rows)):
            before = old[row, first * TILE : end]
            after = new[row, first * TILE : end]
            for col in range(len(differences)):
                differences[col] |= before[col] ^ after[col]
        for tile in range(first, (end + TILE - 1) // TILE):
            if words[tile]:
                tiles[band, tile] = True


@kernel
def group_tiles(tiles: Array, marked: Array, gap: int, boxes: Array) -> int:
    """Clear the `marked` tiles into boxes of (top, bottom, left, right), and count those.

    A box grows over any tile within `gap` of it. The count stops when `boxes` is full.
    """
    bands, width = tiles.shape
    count = 0
    for index in marked:
        top = index // width
        left = index % width
        if count == len(boxes) or not tiles[top, left]:
            continue
        bottom = top + 1
        right = left + 1
        has_grown = True
        while has_grown:
            has_grown = False
            band = top
            while band < min(bottom + gap, bands):
                for tile in range(max(left - gap, 0), min(right + gap, width)):
                    if tiles[band, tile]:
                        tiles[band, tile] = False
                        has_grown |= tile < left or tile >= right
                        bottom = max(bottom, band + 1)
                        left = min(left, tile)
                        right = max(right, tile + 1)
                band += 1
        boxes[count, 0], boxes[count, 1] = top, bottom
        boxes[count, 2], boxes[count, 3] = left, right
        count += 1
    return count
