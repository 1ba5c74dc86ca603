"""The one A* loop. A search space supplies the successors, the estimate H and the stop rule."""

from typing import Any, NamedTuple

import numpy as np

from astar_planner.kernels.compiler import kernel, operation, subroutine, widen
from astar_planner.kernels.open_list import OpenList, clear, pop, push, size
from astar_planner.model.arrays import Array, Nodes

FOUND, EXHAUSTED, PAUSED, OUT_OF_ROOM = range(4)
NO_GOAL = -1
NO_MOVE = 0
SUCCESSOR = np.dtype([("cost", "f8"), ("node", "u4"), ("move", "u4")], align=True)


def node_type(move_type: type) -> np.dtype:
    """What a search knows of a node: its G, and the move from its parent, in the space's own code.

    The record counts only while its `search_id` is current, so nothing needs resetting.
    """
    return np.dtype([("g", "f8"), ("move", move_type), ("search_id", "u2")])


class Workspace(NamedTuple):
    nodes: Array
    successors: Array
    open_list: OpenList


@operation
def expand(space: Any, node: int, move: int, goal: int, successors: Array) -> int:
    """Fill `successors` for a node that was reached by `move`, and return how many there are."""
    raise NotImplementedError


@operation
def estimate(space: Any, node: int, goal: int) -> float:
    """A lower bound on the cost from `node` to `goal`."""
    raise NotImplementedError


@operation
def is_goal(space: Any, node: int, goal: int) -> bool:
    """Whether the search ends at this node, which has just been closed."""
    return node == goal


@operation
def skips_heuristic(space: Any) -> bool:
    """Whether a node's only successor may keep the node's F, which saves estimating it."""
    return False


@subroutine
def search(
    space: Any, work: Workspace, search_id: int, starts: Nodes, goal: int, budget: int
) -> tuple[int, int]:
    """Begin at `starts`, or go on if there are none, for at most `budget` expansions.

    Returns the status and the number of nodes expanded.
    """
    nodes, successors, open_list = work
    for index in range(len(starts)):
        record = nodes[starts[index]]
        record["g"] = 0.0
        record["move"] = NO_MOVE
        record["search_id"] = search_id
        h = estimate(space, starts[index], goal)
        if index == 0:
            clear(open_list, h)
        push(open_list, starts[index], 0.0, h)

    expanded = 0
    while size(open_list) > 0:
        if expanded == budget:
            return PAUSED, expanded
        if size(open_list) + len(successors) >= len(open_list.entries):
            return OUT_OF_ROOM, expanded

        node, g, f = pop(open_list)
        if g > nodes[node]["g"]:
            continue  # a cheaper way to this node was found after this entry was pushed
        expanded += 1
        if is_goal(space, node, goal):
            return FOUND, expanded

        count = expand(space, node, widen(nodes[node]["move"]), goal, successors)
        for index in range(count):
            successor = successors[index]
            child = widen(successor["node"])
            child_g = g + successor["cost"]
            record = nodes[child]
            if record["search_id"] != search_id or child_g < record["g"]:
                record["g"] = child_g
                record["move"] = successor["move"]
                record["search_id"] = search_id
                if count == 1 and skips_heuristic(space):
                    push(open_list, child, child_g, max(f, child_g))
                else:
                    push(open_list, child, child_g, child_g + estimate(space, child, goal))
    return EXHAUSTED, expanded


# For Python. One search's estimate may call `search` for another, which Numba would take for
# recursion if both went through the same kernel.
advance = kernel(search)


@kernel
def estimate_each(space: Any, nodes: Array, goal: int, estimates: Array) -> None:
    for index in range(len(nodes)):
        estimates[index] = estimate(space, nodes[index], goal)
