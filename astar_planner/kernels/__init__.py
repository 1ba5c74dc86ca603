"""Compiled inner loops: the only package that imports Numba."""
