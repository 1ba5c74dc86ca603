import os

# Set before rclpy loads, and inherited by every node: tests must never reach a real robot.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(10 + os.getpid() % 90)
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["GZ_IP"] = "127.0.0.1"
os.environ["GZ_PARTITION"] = f"astar_planner_test_{os.getpid()}"
