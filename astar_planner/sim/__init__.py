"""A path follower and a kinematic robot, with no ROS."""
