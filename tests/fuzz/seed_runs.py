"""Writes small runs into a folder, so that a fuzzer starts from loops, savings and plans."""

import gzip
import pickle
import random
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from simulate.allocator import GIB
from simulate.damage import damage_history, damage_key
from simulate.scenarios import train
from simulate.training import Recipe

FIXTURES = Path(__file__).parents[1] / "fixtures"
# For each recording, so that the small ones, which are quick to try, have the most variants.
VARIANT_BYTES = 3_000_000
SMALL = Recipe(steps=2, layers=2, batch=1)
RUNS = {
    "training": train(SMALL),
    "leak": train(replace(SMALL, steps=5, layers=0, keeps_outputs=True)),
    "oom": train(replace(SMALL, sequences=(256, 4096)), capacity=3 * GIB),
}

for name, run in RUNS.items():
    Path(sys.argv[1], name).write_bytes(pickle.dumps(run, 4))

# The recorder's key is input like any other.
for path in FIXTURES.glob("recorded-version-*.pickle"):
    shutil.copy(path, sys.argv[1])

# After an OOM it drives the completion and the planner. Changing bytes seldom gives another model
# that is still well formed, so the seeds have many.
for path in [FIXTURES / "named/oom.pickle.gz", *FIXTURES.glob("plans/*.pickle.gz")]:
    run = pickle.loads(gzip.decompress(path.read_bytes()))
    if not run["snapviz"]["devices"][0]["ooms"]:
        continue
    for segment in run["segments"]:
        for record in segment, *segment["blocks"]:
            record["frames"] = []
    for event in run["device_traces"][0]:
        frames = event.get("frames", [])
        event["frames"] = [each for each in frames if each["filename"].endswith(".py")]
    small = pickle.dumps(run, 4)
    for seed in range(VARIANT_BYTES // len(small)):
        dice = random.Random(f"{path.name} {seed}")
        run = pickle.loads(small)
        damage_key(run, dice)
        damage_history(run, dice)
        Path(sys.argv[1], f"{path.stem}-{seed}").write_bytes(pickle.dumps(run, 4))
