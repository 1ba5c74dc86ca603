"""One Gazebo topic as lines of JSON: `gz_topic.py listen|speak TOPIC TYPE`.

Runs in a Python that has Gazebo's bindings, which is seldom the one that has rclpy.
Ends when its standard input does. `gz_topic.py check` fails if the bindings are absent.
"""

import json
import os
import sys
from importlib import import_module

from google.protobuf import json_format

# Jetty and later, Ionic, Harmonic.
BINDINGS = [("transport", "msgs"), ("transport14", "msgs11"), ("transport13", "msgs10")]


def load(type_name):
    name = type_name.rpartition(".")[2]
    for transport, messages in BINDINGS:
        try:
            module = import_module(f"gz.{messages}.{name.lower()}_pb2")
            return import_module(f"gz.{transport}").Node, getattr(module, name)
        except ImportError:
            continue
    sys.exit(f"{sys.executable} has no Gazebo bindings for {type_name}")


def print_message(message):
    fields = json_format.MessageToDict(message, preserving_proto_field_name=True)
    print(json.dumps(fields), flush=True)


def main(role, topic, type_name):
    node_type, message_type = load(type_name)
    node = node_type()
    if role == "listen":
        node.subscribe(message_type, topic, print_message)
        sys.stdin.read()
    else:
        publisher = node.advertise(topic, message_type)
        for line in sys.stdin:
            publisher.publish(json_format.Parse(line, message_type()))
    os._exit(0)  # an orderly end can hang on the transport's threads


if __name__ == "__main__":
    if sys.argv[1:] == ["check"]:
        load("gz.msgs.Clock")
    else:
        main(*sys.argv[1:])
