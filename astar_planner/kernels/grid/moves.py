"""Which steps out of a cell are worth taking, as a bit per direction."""

import numpy as np

from astar_planner.kernels.cells import DIAGONAL, IMPASSABLE, STRAIGHT, weight_at
from astar_planner.kernels.compiler import inline, widen
from astar_planner.model.arrays import Array, Nodes, Weights

# A cell's step rules are a bit for each direction that is against it, and this flag where the
# pruning's other ways round may be forbidden: where rules change, or are not those of an aisle.
IRREGULAR = 256


@inline
def is_level(weights: Weights, node: int, side: int, level: int) -> bool:
    """Whether a cell and the two beside it all have that weight."""
    left, right = weight_at(weights, node - side), weight_at(weights, node + side)
    return (left == level) & (weight_at(weights, node) == level) & (right == level)


@inline
def legal_moves(weights: Weights, offsets: Nodes, node: int, diagonals: bool) -> int:
    """Every step to an unblocked cell that cuts no corner."""
    free = 0
    for direction in range(8):
        free |= (weight_at(weights, node + offsets[direction]) != IMPASSABLE) << direction
    straight = free & 0b01010101
    between_free_sides = (straight << 1) & (straight >> 1 | straight << 7)
    return straight | (free & between_free_sides if diagonals else 0)


@inline
def is_irregular(rules: Array, node: int) -> bool:
    """`rules` are empty on a map that has none."""
    return len(rules) > 0 and rules[np.uintp(node)] >= IRREGULAR


@inline
def allowed_moves(rules: Array, offsets: Nodes, node: int, backwards: bool) -> int:
    """The steps that are against neither of their cells, if driven out or `backwards`, in."""
    if not len(rules):
        return 255
    against = widen(rules[np.uintp(node)])
    for direction in range(8 * (against >= IRREGULAR)):
        against |= rules[np.uintp(node + offsets[direction ^ 4 * backwards])] & 1 << direction
    allowed = ~against & 255
    return (allowed << 4 | allowed >> 4) & 255 if backwards else allowed


@inline
def useful_moves(weights: Weights, offsets: Nodes, node: int, arrival: int) -> int:
    """The legal steps, less those to cells that the previous cell reaches better another way.

    "Better" is cheaper, or as cheap with the diagonal step first. One cheapest path always
    survives. On a uniform map this is the pruning rule of Jump Point Search.
    """
    if arrival & 1:
        return _after_diagonal(weights, offsets, node, arrival)
    return after_straight(weights, offsets, node, arrival)


@inline
def after_straight(weights: Weights, offsets: Nodes, node: int, arrival: int) -> int:
    forward = offsets[arrival]
    here, behind = weight_at(weights, node), weight_at(weights, node - forward)
    ahead_is_free = weight_at(weights, node + forward) != IMPASSABLE
    moves = ahead_is_free << arrival
    to_here = STRAIGHT * (behind + here)
    for turn in (1, -1):
        sideways, slanting = (arrival + 2 * turn) & 7, (arrival + turn) & 7
        beside = node + offsets[sideways]
        side, corner = weight_at(weights, beside), weight_at(weights, beside + forward)
        side_is_free = side != IMPASSABLE
        no_bypass = weight_at(weights, beside - forward) == IMPASSABLE
        bypass = DIAGONAL * (behind + side)  # from the previous cell to the one beside this

        best_to_side = no_bypass | (to_here + STRAIGHT * (here + side) <= bypass)
        moves |= (side_is_free & best_to_side) << sideways
        through_here = to_here + DIAGONAL * (here + corner)
        best_to_corner = no_bypass | (through_here < bypass + STRAIGHT * (side + corner))
        moves |= (
            ahead_is_free & side_is_free & (corner != IMPASSABLE) & best_to_corner
        ) << slanting
    return moves


@inline
def _after_diagonal(weights: Weights, offsets: Nodes, node: int, arrival: int) -> int:
    here, behind = weight_at(weights, node), weight_at(weights, node - offsets[arrival])
    ahead_is_free = weight_at(weights, node + offsets[arrival]) != IMPASSABLE
    moves = 0
    for turn in (1, -1):
        slanting, sideways = (arrival + turn) & 7, (arrival + 2 * turn) & 7
        slant_is_free = weight_at(weights, node + offsets[slanting]) != IMPASSABLE
        ahead_is_free &= slant_is_free
        moves |= slant_is_free << slanting

        corner = weight_at(weights, node + offsets[sideways])
        flank = weight_at(weights, node + offsets[(arrival + 3 * turn) & 7])
        through_here = DIAGONAL * (behind + 2 * here + corner)
        best_to_corner = through_here < STRAIGHT * (behind + 2 * flank + corner)
        moves |= (slant_is_free & (corner != IMPASSABLE) & best_to_corner) << sideways
    return moves | ahead_is_free << arrival
