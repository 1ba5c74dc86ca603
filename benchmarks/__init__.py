"""Timings against peers, through the interfaces that users call. Run with `make bench`."""
