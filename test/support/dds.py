"""Nodes as separate processes, and a probe node that talks to them over DDS."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = float(
    os.environ.get("ASTAR_TEST_PATIENCE", 180)
)  # generous, since a first start compiles the kernels
_namespaces = itertools.count()


class Process:
    """A child whose output is kept in a file."""

    def __init__(self, command, env=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            command,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            cwd=ROOT,
            env={**os.environ, **(env or {})},
        )

    @property
    def output(self):
        return Path(self._log.name).read_text()

    @property
    def alive(self):
        return self.popen.poll() is None

    def stop(self, number=signal.SIGINT):
        """Send the signal and return the exit status."""
        self.popen.send_signal(number)
        try:
            return self.popen.wait(20)
        finally:
            self.popen.kill()


class Probe(Node):
    """Lives in a namespace of its own, and spins only while it waits. A context manager."""

    def __init__(self, namespace=None, show_output=True):
        context = rclpy.Context()
        context.init()
        namespace = namespace or f"/test_{os.getpid()}_{next(_namespaces)}"
        super().__init__("probe", namespace=namespace, context=context)
        self.spinner = SingleThreadedExecutor(context=context)
        self.spinner.add_node(self)
        self.processes, self._show_output = [], show_output

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        for process in self.processes:
            process.stop()
            if self._show_output:
                print(process.output)
        self.spinner.shutdown()
        self.destroy_node()
        self.context.shutdown()

    def run(self, command, env=None):
        self.processes.append(Process(command, env))
        return self.processes[-1]

    def start(self, node, *ros_args, env=None, **parameters):
        """Run `astar_planner.ros.<node>` in this namespace."""
        command = [sys.executable, "-m", f"astar_planner.ros.{node}", "--ros-args", *ros_args]
        command += ["-r", f"__ns:={self.get_namespace()}"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        return self.run(command, env)

    def collect(self, message_type, topic, qos=100, **options):
        """A list that fills with the topic's messages."""
        messages = []
        self.create_subscription(message_type, topic, messages.append, qos, **options)
        return messages

    def connected(self, message_type, topic, qos=10):
        """A publisher, once somebody listens to it."""
        publisher = self.create_publisher(message_type, topic, qos)
        self.wait_for(publisher.get_subscription_count, f"a subscriber on {topic}")
        return publisher

    def wait_for(self, condition, what="the condition", timeout=PATIENCE):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            self.spinner.spin_once(timeout_sec=0.02)
        return result

    def idle(self, duration):
        end = time.monotonic() + duration
        self.wait_for(lambda: time.monotonic() >= end, timeout=duration + 1)

    def result_of(self, future, what="a reply"):
        self.wait_for(future.done, what)
        return future.result()

    def call(self, service_type, name, request=None):
        client = self.create_client(service_type, name)
        self.wait_for(client.service_is_ready, f"the service {name}")
        reply = self.result_of(client.call_async(request or service_type.Request()), name)
        self.destroy_client(client)
        return reply
