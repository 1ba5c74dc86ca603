"""The planner and its decisions, with no ROS and no files."""
