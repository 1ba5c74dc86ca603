"""`ros2 run astar_planner planner_node`"""

import sys
from typing import Any

from astar_planner.ros.io.running import run_node

# Python's default of 5 ms is longer than a whole plan, and the executor waits that long.
THREAD_SWITCH_SECONDS = 0.0005


def _create_node() -> Any:
    # Numba takes a second to import, and Ctrl-C must be handled by then.
    from astar_planner.ros.planner.node import PlannerNode

    return PlannerNode()


def main() -> int:
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    return run_node(_create_node)


if __name__ == "__main__":
    sys.exit(main())
