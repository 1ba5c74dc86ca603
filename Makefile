# Every target sets up what it needs, in $(VENV).
PYTHON ?= python3
VENV ?= .venv$(if $(ROS_DISTRO),-$(ROS_DISTRO))
ROS_WHEELS ?= jazzy
DATA ?= ../shared
SOAK_SECONDS ?= 600

BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready
LIBRARY := model costmap search planning replanning

# Nothing started here may reach a real robot.
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export GZ_IP := 127.0.0.1

ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
# ROS's C extensions were built against the system's NumPy.
ROS_REQUIREMENTS = numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
ROS_REQUIREMENTS := -r requirements/ros-$(ROS_WHEELS).txt
export AMENT_PREFIX_PATH := $(abspath $(VENV))
endif

# On every core. An idle worker takes over tests that wait for a busy one.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal

.PHONY: test test-slow kernels lint test-bounds coverage soak

test: $(READY)
	$(MAKE) --jobs 2 lint kernels
	$(PYTEST) -m "not slow"

test-slow: kernels
	$(PYTEST) -m slow

# Once, or each worker and each node would compile its own.
kernels: $(READY)
	$(BIN)/python -m astar_planner compile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
ifndef ROS_DISTRO # whose NumPy and Pillow have older type stubs
	$(BIN)/mypy
endif
	$(BIN)/lint-imports

# Kernels do not check their indices, except here.
test-bounds: $(READY)
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m astar_planner compile
	NUMBA_BOUNDSCHECK=1 $(PYTEST) $(addprefix test/,$(LIBRARY)) -m "not slow"

# Coverage sees the kernels only as plain Python, which is too slow for large maps.
coverage: $(READY)
	NUMBA_DISABLE_JIT=1 $(PYTEST) $(addprefix test/,$(LIBRARY)) -m "not (compiled or slow)" -rf \
		$(addprefix --cov=astar_planner/,$(LIBRARY) legs motion kernels) --cov-fail-under=90

soak: $(READY)
	SOAK_SECONDS=$(SOAK_SECONDS) $(BIN)/python -m pytest -s test/soak/soak.py

$(READY): setup.py requirements/dev.txt requirements/ros-$(ROS_WHEELS).txt
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements/dev.txt $(ROS_REQUIREMENTS) $(PINS) -e .
	touch $@

include $(wildcard make/*.mk)
