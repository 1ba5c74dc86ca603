"""Nodes that convert messages and call the core: the only package that imports rclpy."""
