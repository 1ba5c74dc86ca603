"""Poses, grids, paths and array types. No Numba."""
