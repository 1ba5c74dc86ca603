import time

import pytest
from std_msgs.msg import Int32
from std_srvs.srv import Trigger

from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.io.spinner import Spinner


@pytest.fixture
def spin_until(probe):
    spinner = Spinner(probe, lambda _entity, error: pytest.fail(repr(error)))

    def spin_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            spinner.spin_once(0.01)

    return spin_until


def test_a_topic_keeps_up_however_many_requests_are_queued(probe, spin_until):
    heard = probe.collect(Int32, "numbers")
    numbers = probe.connected(Int32, "numbers", 100)
    served = []

    def serve(_request, response):
        for _ in range(10):  # as TF comes in during a slow reply
            numbers.publish(Int32())
        numbers.wait_for_all_acked()
        served.append(len(heard))
        return response

    probe.create_service(Trigger, "work", serve, qos_profile=BUSY_SERVICE)
    client = probe.create_client(Trigger, "work", qos_profile=BUSY_SERVICE)
    spin_until(client.service_is_ready)
    answers = [client.call_async(Trigger.Request()) for _ in range(20)]
    spin_until(lambda: all(answer.done() for answer in answers))
    assert served == list(range(0, 200, 10))
