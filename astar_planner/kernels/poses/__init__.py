"""Motions, the search over poses, and its smoothing."""
