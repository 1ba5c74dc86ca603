# Uses the public maps in $(DATA) where they are, and generated ones otherwise.
BENCH_MAPS ?= $(wildcard $(foreach name,depot warehouse 100by100_20,$(DATA)/maps/nav2/$(name).yaml) \
	$(DATA)/movingai/*.map)
BENCH_OPTIONS ?=
BASELINE ?= 70a416c

.PHONY: bench

bench: $(VENV)/.ready-for-bench $(VENV)/baseline-$(BASELINE)
	export PYTHONPATH=test$${PYTHONPATH:+:$$PYTHONPATH}; $(if $(ROS_DISTRO),,$(WITH_STAND_IN)) \
	$(BIN)/python -m benchmarks $(BENCH_MAPS) --graphs $(DATA)/graphs \
		--baseline $(VENV)/baseline-$(BASELINE) \
		$(addprefix --hard ,$(wildcard $(DATA)/peers/hard_queries.json)) \
		$(addprefix --smac ,$(wildcard $(DATA)/peers/smac_poses.json)) $(BENCH_OPTIONS)

$(VENV)/.ready-for-bench: $(READY) requirements/bench.txt
	$(BIN)/python -m pip install --quiet -r requirements/bench.txt
	touch $@

$(VENV)/baseline-%: | $(READY)
	git archive --prefix=$@/ --output=$@.tar $* astar_planner
	tar --extract --absolute-names --file=$@.tar
