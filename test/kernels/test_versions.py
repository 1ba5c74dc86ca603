import pytest

from astar_planner.kernels import FIRST_UNTESTED, OLDEST, check_numba
from support.shared import ROOT


@pytest.mark.parametrize("version", ["0.58.1", "0.61.0", "0.69.0rc1", "1.0.0"])
def test_an_untested_numba_is_refused_with_the_range_that_setup_asks_for(version):
    wanted = f"numba>={OLDEST},<{FIRST_UNTESTED}"
    with pytest.raises(RuntimeError, match=wanted):
        check_numba(version)
    assert wanted in (ROOT / "setup.py").read_text()
