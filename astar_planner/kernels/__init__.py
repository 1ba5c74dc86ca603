"""Compiled inner loops: the only package that imports Numba."""

import re

import numba

# The releases whose private parts are known to be as this package expects.
OLDEST = "0.61.2"
FIRST_UNTESTED = "0.69"


def check_numba(version: str) -> None:
    if not _numbers(OLDEST) <= _numbers(version) < _numbers(FIRST_UNTESTED):
        raise RuntimeError(
            f'Numba {version} is not supported: run pip install "numba>={OLDEST},<{FIRST_UNTESTED}"'
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


check_numba(numba.__version__)
