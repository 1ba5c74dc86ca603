"""A* over position and heading."""
