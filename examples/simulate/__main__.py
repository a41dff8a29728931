"""Writes the bundled examples: python3 -m simulate FOLDER, from the examples folder."""

import pickle
import sys
from pathlib import Path

from .scenarios import SCENARIOS


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, scenario in SCENARIOS.items():
        Path(sys.argv[1], f"{name}.pickle").write_bytes(pickle.dumps(scenario(), protocol=4))


main()
