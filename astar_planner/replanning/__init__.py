"""Keeps a valid path to the goal, or none, while the world changes. No ROS."""
