import sys

from astar_planner.cli import main

sys.exit(main())
