"""Writes simulated runs into a folder, so that a fuzzer starts from loops and savings."""

import pickle
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from simulate.allocator import GIB
from simulate.scenarios import train
from simulate.training import Recipe

SMALL = Recipe(steps=2, layers=2, batch=1)
RUNS = {
    "training": train(SMALL),
    "leak": train(replace(SMALL, steps=5, layers=0, keeps_outputs=True)),
    "oom": train(replace(SMALL, sequences=(256, 4096)), capacity=3 * GIB),
}

for name, run in RUNS.items():
    Path(sys.argv[1], name).write_bytes(pickle.dumps(run, 4))

# The recorder's key is input like any other.
for path in Path(__file__).parents[1].glob("fixtures/recorded-version-*.pickle"):
    shutil.copy(path, sys.argv[1])
