# Tests of the Nav2 actions: with the real nav2_msgs if it is there, else with a stand-in.
STAND_IN_SOURCE := test/nav2/interfaces
STAND_IN := $(abspath .cache/nav2_msgs/$(notdir $(abspath $(VENV))))
COMPILER_READY := $(VENV)/.ready-for-interfaces
COMPILER_PINS := requirements/interfaces.txt \
	$(if $(ROS_DISTRO),,requirements/interfaces-$(ROS_WHEELS).txt)
WITH_STAND_IN = PYTHONPATH=$(STAND_IN)/python$${PYTHONPATH:+:$$PYTHONPATH} \
	LD_LIBRARY_PATH=$(STAND_IN)/lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}

.PHONY: test-nav2 test-nav2-stand-in

test-nav2: $(READY)
	if $(BIN)/python -c 'import nav2_msgs' 2>/dev/null; \
	then $(BIN)/python -m pytest test/nav2; \
	else $(MAKE) test-nav2-stand-in; fi

test-nav2-stand-in: $(STAND_IN)/.ready
	$(WITH_STAND_IN) $(BIN)/python -m pytest test/nav2

ifndef ROS_DISTRO
bench: $(STAND_IN)/.ready
endif

$(STAND_IN)/.ready: export PATH := $(BIN):$(PATH)
$(STAND_IN)/.ready: export CMAKE_PREFIX_PATH := $(AMENT_PREFIX_PATH)
$(STAND_IN)/.ready: $(COMPILER_READY) $(wildcard $(STAND_IN_SOURCE)/*.* $(STAND_IN_SOURCE)/*/*)
	$(BIN)/cmake -S $(STAND_IN_SOURCE) -B $(STAND_IN)/build -G Ninja --fresh -Wno-dev \
		--log-level=WARNING -DBUILD_TESTING=OFF -DCMAKE_INSTALL_MESSAGE=NEVER \
		-DCMAKE_INSTALL_PREFIX=$(STAND_IN) -DPYTHON_INSTALL_DIR=python \
		-DPython3_EXECUTABLE=$(BIN)/python
	$(BIN)/cmake --build $(STAND_IN)/build --target install -- --quiet
	touch $@

$(COMPILER_READY): $(READY) $(COMPILER_PINS)
	$(BIN)/python -m pip install --quiet $(addprefix -r ,$(COMPILER_PINS))
ifndef ROS_DISTRO
	@# The wheels name include folders of the machine that built them, which CMake refuses.
	sed -i 's|"/opt/python[^"]*"|""|' $(VENV)/share/*/cmake/export_*_pyExport.cmake
endif
	touch $@
