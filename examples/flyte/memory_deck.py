"""A Flyte task that shows a snapviz report in a deck. Its image needs the snapviz wheel.

pyflyte run memory_deck.py memory_report --snapshot ../snapshots/leak.pickle.gz
"""

import flytekit
import snapviz
from flytekit.types.file import FlyteFile


@flytekit.task(enable_deck=True)
def memory_report(snapshot: FlyteFile) -> None:
    flytekit.Deck("GPU memory", snapviz.report(snapshot))
