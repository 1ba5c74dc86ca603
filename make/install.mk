# The ways of installing, and the test suite on other versions.
OLDEST_PYTHON ?= python3.10
UBUNTU_PYTHON ?= python3.12
NEWEST_PYTHON ?= python3.14

.PHONY: test-install test-versions test-oldest test-ubuntu test-newest test-without-lint

test-install: $(READY)
	INSTALL_ROS_WHEELS=$(ROS_WHEELS) $(BIN)/python -m pytest test/install

test-versions: test-oldest test-ubuntu test-newest

test-oldest:
	$(MAKE) test-without-lint VENV=.venv-oldest PYTHON=$(OLDEST_PYTHON) \
		PINS="-r requirements/oldest.txt"

test-ubuntu:
	$(MAKE) test-without-lint VENV=.venv-ubuntu PYTHON=$(UBUNTU_PYTHON) \
		PINS="-r requirements/ubuntu-24.04.txt"

test-newest:
	$(MAKE) test-without-lint test-nav2 VENV=.venv-newest PYTHON=$(NEWEST_PYTHON) ROS_WHEELS=kilted

# mypy's verdict depends on the libraries' versions, so only `make test` asks for it.
test-without-lint: kernels
	$(PYTEST)
