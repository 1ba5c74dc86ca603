"""Weights that a changing map is unlikely to go below, for tables that last."""
