"""A Flyte task that shows a snapviz report in a deck. snapviz must be on the task's PATH.

pyflyte run memory_deck.py memory_report --snapshot ../snapshots/simulated-leak.pickle
"""

import subprocess

import flytekit
from flytekit.types.file import FlyteFile


@flytekit.task(enable_deck=True)
def memory_report(snapshot: FlyteFile) -> None:
    command = ["snapviz", "report", "--fragment", "-o", "-", "--", snapshot.download()]
    fragment = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    flytekit.Deck("GPU memory", fragment)
