"""A round robot's legs: searched on the grid, then smoothed."""
