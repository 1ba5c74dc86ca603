import numpy as np
import pytest

from astar_planner.replanning.table_schedule import TableSchedule


@pytest.mark.parametrize(("keeps_changing", "share"), [(True, 1 / 20), (False, 1 / 10)])
def test_builds_come_at_a_bounded_share_of_a_core(keeps_changing, share):
    schedule, builds = TableSchedule(), []
    for now in np.arange(0, 420, 0.25):
        if keeps_changing:
            schedule.note_change(now)
        if schedule.is_due(now):
            schedule.note_attempt(began=now, now=now + 1)
            builds.append(now)
    assert builds[0] == 0
    assert 0.9 * share < 1 / np.diff(builds).mean() < share
