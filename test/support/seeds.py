"""Seeds for long random runs."""

import pytest


def seeds(numbers, quick=3):
    """For `parametrize`: `make test` runs the first few, and `make test-slow` the others."""
    return [
        pytest.param(seed, marks=() if index < quick else pytest.mark.slow)
        for index, seed in enumerate(numbers)
    ]
