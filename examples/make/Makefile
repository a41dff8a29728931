# `make` trains and writes a report; `make gate` fails if memory has grown past the baseline.
#
# The simulated snapshot stands in for training here. With a GPU, try:
#   make TRAIN='python3 ../train.py --snapshot' baseline gate
SNAPVIZ ?= snapviz
TRAIN ?= cp ../snapshots/simulated-training.pickle

.PHONY: report gate baseline clean

report: report.html

snapshot.pickle:
	$(TRAIN) $@

report.html: snapshot.pickle
	$(SNAPVIZ) report $< -o $@

gate: snapshot.pickle
	$(SNAPVIZ) check $< --baseline baseline.json --max-growth 5% --no-oom --no-leak

# Run this, and commit the result, when a change in memory is intended.
baseline: snapshot.pickle
	$(SNAPVIZ) summary $< -o baseline.json

clean:
	rm -f snapshot.pickle report.html
