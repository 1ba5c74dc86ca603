"""Skips a test file without importing it."""

import pytest


def skipped_module(path, parent, reason):
    """For `pytest_pycollect_makemodule`, where `pytest.skip` would skip every test on pytest 7."""

    class Skipped(pytest.Module):
        def collect(self):
            pytest.skip(reason)

    return Skipped.from_parent(parent, path=path)
