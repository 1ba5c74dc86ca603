"""Distances and line of sight, for a disc and for a polygon."""
