from astar_planner.sim.clock_watch import ClockWatch


def test_counts_steady_time_until_the_clock_moves_either_way():
    watch = ClockWatch()
    readings = [(0, 100), (0, 101), (5, 102), (5, 105), (2, 106)]
    assert [watch.stopped_for(*reading) for reading in readings] == [0, 1, 0, 3, 0]
