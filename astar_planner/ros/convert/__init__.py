"""Between ROS messages and the library's types."""
