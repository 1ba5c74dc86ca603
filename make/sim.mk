GAZEBO_CACHE ?= .cache/gazebo

.PHONY: demo test-gazebo world

demo: $(READY)
	$(BIN)/python -u examples/demo.py

test-gazebo: $(READY)
	test/gazebo/run.sh $(GAZEBO_CACHE) $(BIN)/python -m pytest test/gazebo -rP

world: $(READY)
	$(BIN)/python -m worlds.generate
