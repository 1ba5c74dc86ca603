"""Compiled inner loops: the only package that imports Numba."""

import numba

from astar_planner.kernels.versions import check_numba

check_numba(numba.__version__)
