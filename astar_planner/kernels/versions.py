"""The releases of Numba whose private parts are known to be as this package expects."""

import re

OLDEST, FIRST_UNTESTED = "0.61.2", "0.69"


def check_numba(version: str) -> None:
    found, oldest, untested = (
        [*map(int, re.findall(r"\d+", each)[:3])] for each in (version, OLDEST, FIRST_UNTESTED)
    )
    if not oldest <= found < untested:
        raise RuntimeError(
            f'Numba {version} is not supported: run pip install "numba>={OLDEST},<{FIRST_UNTESTED}"'
        )
