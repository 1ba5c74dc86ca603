"""Fitting starts and stops to the map, and escaping from a tight start."""
