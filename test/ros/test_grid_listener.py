import time

from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from astar_planner import GridMap
from astar_planner.replanning.sensing.feeds import GridFeed
from astar_planner.ros.convert.grids import grid_bytes
from astar_planner.ros.io.grid_listener import GridListener
from astar_planner.ros.io.qos import LATCHED
from astar_planner.ros.io.spinner import Spinner


def test_a_latched_stream_is_received_once_and_a_volatile_publisher_is_still_heard(probe):
    feed, errors = GridFeed("map"), []
    GridListener(probe, "map", feed, time.monotonic, lambda: None)
    spinner = Spinner(probe, lambda _entity, error: errors.append(error))

    def stream(publisher, values):
        for value in values:
            grid, deadline = GridMap([[value]]), time.monotonic() + 30
            while not grid.same_as(feed.grid):
                assert time.monotonic() < deadline
                publisher.publish(grid_bytes(grid, Header(frame_id="map")))
                for _ in range(3):
                    spinner.spin_once(0.01)

    stream(probe.create_publisher(OccupancyGrid, "map", LATCHED), range(15))
    assert len(list(probe.subscriptions)) == 1
    stream(probe.create_publisher(OccupancyGrid, "map", 1), range(20, 35))
    assert errors == []
