"""Searches and floods over cells."""
