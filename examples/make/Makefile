# `make` trains and leaves memory/report.html, also if training dies. `make gate` fails if memory has
# grown past the baseline. Training needs PyTorch and a GPU.
SNAPVIZ ?= snapviz
TRAIN ?= python3 ../programs/train.py
# Whatever can change the run's memory: code, configuration, the lock file.
SOURCES ?= ../programs/train.py ../programs/model.py

.PHONY: report gate baseline clean always

report: memory/.finished

# A run that dies leaves snapshots too, so they cannot be the target: the next gate would pass on them.
memory/.finished: $(SOURCES) memory/.command
	rm -f $@
	$(SNAPVIZ) record -o memory -- $(TRAIN)
	touch $@

# Rewritten only when TRAIN changes.
export TRAIN
memory/.command: always
	@mkdir -p memory
	@printenv TRAIN | cmp -s - $@ || printenv TRAIN >$@

gate: baseline.json memory/.finished
	$(SNAPVIZ) check memory/*.pickle --baseline $< --max-growth 5% --no-oom --no-leak --strict

# Run this, and commit the result, when a change in memory is intended.
baseline: memory/.finished
	$(SNAPVIZ) summary memory/*.pickle -o baseline.json

baseline.json:
	$(error There is no baseline yet; run `make baseline` and commit baseline.json)

clean:
	rm -rf memory
