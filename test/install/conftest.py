import os

# Slow, and downloads packages: `make test-install` asks for it.
collect_ignore = [] if "INSTALL_ROS_WHEELS" in os.environ else ["test_installations.py"]
