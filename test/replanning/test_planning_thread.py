from astar_planner import Settings
from astar_planner.replanning import planning_thread
from support.supervising import ManualExecutor


def test_it_says_so_whenever_it_compiles(monkeypatch):
    thread = planning_thread.PlanningThread(ManualExecutor())
    said = []
    monkeypatch.setattr(
        planning_thread, "warm_up_replans", lambda *_: said.append(thread.is_compiling)
    )
    for with_lanes in (False, False, True):
        thread.compile(Settings(), with_lanes).result()
        assert not thread.is_compiling
    assert said == [True, True]
