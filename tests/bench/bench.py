"""Times `snapviz report` and its peers in turn, and prints the ratios as Markdown.

Inputs are simulated unless real snapshots are given to repeat. They are kept in --folder.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from growth import DIRECTIONS
from inputs import write_made, write_repeated
from oom_shapes import no_oom

MIB = 1 << 20
# Leaves without freeing, which would take seconds that no user of the data need wait for.
LOAD = "import os, sys, {0}; data = {0}.load(open(sys.argv[1], 'rb')); os._exit(0)"

Command = list[str | Path]


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: Command, runs: int) -> Cost:
    """The fastest of several runs."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status != 0:
            sys.exit(f"failed: {command}")
        seconds = time.perf_counter() - start
        costs.append(Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024))
    return min(costs)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder
        self.page = self.folder / "page.html"

    def make(self, name: str, writer: Callable[..., None], *arguments: object) -> Path:
        """In another process, so that this one stays too small to count in a child's peak."""
        path = self.folder / name
        if not path.exists():
            process = multiprocessing.get_context("fork").Process(
                target=writer, args=(path, *arguments)
            )
            process.start()
            process.join()
        return path

    def repeated(self, events: int, deep: bool = True, ending: str = "pickle") -> Path:
        source = self.options.deep if deep else self.options.short
        events = int(events * self.options.scale)
        name = f"{source.stem if source else 'deep' if deep else 'short'}-{events}.{ending}"
        return self.make(name, write_repeated, source, deep, events)

    def grown(self, direction: str, count: int) -> Path:
        return self.make(f"{direction}-{count}.pickle", write_made, DIRECTIONS[direction][0], count)

    def copies(self, path: Path, count: int) -> Path:
        folder = self.folder / f"{path.stem}-times-{count}"
        if not folder.exists():
            folder.mkdir()
            for rank in range(count):
                os.link(path, folder / f"rank{rank}.pickle")
        return folder

    def ours(self, *words: str | Path) -> Cost:
        return measure([self.options.snapviz, *words, "-q", "-o", self.page], self.options.runs)

    def row(self, label: str, path: Path, peer_name: str, peer: Command) -> None:
        theirs = measure(peer, 1 if "trace_plot" in peer else min(self.options.runs, 2))
        ours = self.ours("report", path)
        files = list(path.iterdir()) if path.is_dir() else [path]
        cells = [
            f"{label} ({sum(file.stat().st_size for file in files) / 1e6:.0f} MB)",
            f"{ours.seconds:.2f} s",
            f"{ours.peak_bytes / MIB:.0f} MiB",
            f"{self.page.stat().st_size / MIB:.2f} MiB",
            f"`{peer_name}`",
            f"{theirs.seconds:.2f} s",
            f"{theirs.seconds / ours.seconds:.1f}x",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)

    def against_load(self, label: str, path: Path) -> None:
        module = path.suffix[1:]
        self.row(
            label, path, f"{module}.load", [self.options.python, "-c", LOAD.format(module), path]
        )

    def against_trace_plot(self, label: str, path: Path) -> None:
        python = self.options.python
        find = "import importlib.util as u; s = u.find_spec('torch'); print(s.origin if s else '')"
        torch = subprocess.check_output([python, "-c", find], text=True).strip()
        if not torch:
            print(f"trace_plot is left out: {python} has no PyTorch", file=sys.stderr)
            return
        # Run as a copy of the file, so that neither torch nor its sibling modules are imported.
        script = shutil.copy(Path(torch).parent / "cuda" / "_memory_viz.py", self.folder)
        # Their page holds the recording, so snapviz would refuse to write over it.
        their_page = self.folder / "trace_plot.html"
        self.row(label, path, "trace_plot", [python, script, "trace_plot", path, "-o", their_page])

    def peers(self) -> None:
        print("\n| Input | snapviz | Memory | Page | Peer | Its time | Ratio |")
        print("|---|--:|--:|--:|---|--:|--:|")
        large = self.repeated(5_000_000)
        self.against_trace_plot("5 million events, deep stacks", large)
        self.against_load("5 million events, deep stacks", large)
        medium = self.repeated(500_000)
        self.against_load("500,000 events, deep stacks", medium)
        self.against_load("1 million events, short stacks", self.repeated(1_000_000, deep=False))
        self.against_load("JSON, 50,000 events, deep stacks", self.repeated(50_000, ending="json"))
        packed = Path(f"{large}.gz")
        if not packed.exists():
            subprocess.run(["gzip", "--keep", large], check=True)
        self.row("5 million events, gzipped", packed, "gzip -t", ["gzip", "-t", packed])
        ranks = self.copies(medium, 8)
        one_thread = [self.options.snapviz, ranks, "--jobs", "1", "-o", self.page]
        self.row("8 ranks of 500,000 events", ranks, "--jobs 1", one_thread)

    def in_turns(self, commands: dict[str, Command], events: int) -> None:
        """The commands take turns, so that a busy spell of the machine slows them all."""
        turns = [[measure(c, 1) for c in commands.values()] for _ in range(self.options.runs)]
        costs = [min(column) for column in zip(*turns, strict=True)]
        print("\n| Command | Time | Over the first | CPU | Memory | For each event |")
        print("|---|--:|--:|--:|--:|--:|")
        for name, cost in zip(commands, costs, strict=True):
            cells = [
                name,
                f"{cost.seconds:.2f} s",
                f"{cost.seconds / costs[0].seconds:.2f}x",
                f"{cost.cpu_seconds:.2f} s",
                f"{cost.peak_bytes / MIB:.0f} MiB",
                f"{cost.peak_bytes / (events * self.options.scale):.0f} B",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)

    def headline(self) -> None:
        path = self.repeated(5_000_000)
        snapviz, release = self.options.snapviz, self.options.against
        report: Command = [path, "-q", "-o", self.page]
        commands: dict[str, Command] = {
            "`report`": [snapviz, *report],
            "`report --jobs 1`": [snapviz, *report, "--jobs", "1"],
            "`what-if`": [snapviz, "what-if", path, "-q"],
            "`check`": [snapviz, "check", path, "-q"],
            "`cat`": ["cat", path],
        }
        if release:
            commands["`report` of the other build"] = [release, *report]
            commands["`what-if` of the other build"] = [release, "what-if", path, "-q"]
        self.in_turns(commands, 5_000_000)

    def plan(self) -> None:
        events = int(500_000 * self.options.scale)
        fits = self.make(f"no_oom-{events}.pickle", write_made, no_oom, events)
        fails = self.grown("events before an OOM", events)
        summary = subprocess.check_output([self.options.snapviz, "summary", fails, "--format=json"])
        if not json.loads(summary)["inputs"][0]["devices"][0]["plan"]:
            sys.exit(f"there is no plan to time in {fails}")
        report: Command = ["-q", "-o", self.page]
        commands: dict[str, Command] = {
            "`report`, no OOM": [self.options.snapviz, fits, *report],
            "`report` with a plan": [self.options.snapviz, fails, *report],
        }
        if self.options.against:
            commands["That of the other build"] = [self.options.against, fails, *report]
        self.in_turns(commands, 500_000)

    def growth_cell(self, command: str, small: Path, large: Path) -> str:
        """In CPU time, since a wait for a core would swamp the smaller input's."""
        inputs = 2 if command == "compare" else 1
        before = self.ours(command, *[small] * inputs)
        after = self.ours(command, *[large] * inputs)
        memory = f" | {after.peak_bytes / MIB:.0f} MiB" if command == "report" else ""
        growth = after.cpu_seconds / before.cpu_seconds
        return f"{after.cpu_seconds:.2f} s{memory} | {growth:.1f}x"

    def growth(self) -> None:
        print(
            "\n| Large in | `report` | Memory | Growth | `compare` | Growth | `what-if` | Growth |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        for direction, (_, full_size) in DIRECTIONS.items():
            count = int(full_size * self.options.scale)
            small, large = self.grown(direction, count // 10), self.grown(direction, count)
            cells = [self.growth_cell(c, small, large) for c in ("report", "compare", "what-if")]
            print(f"| {direction}: {count:,} | {' | '.join(cells)} |", flush=True)
        base = self.grown("live blocks", 10)
        few, many = (self.copies(base, count) for count in (200, 2000))
        print(f"| files: 2,000 | {self.growth_cell('report', few, many)} | | | | |")

    def browser(self) -> None:
        inputs = {"5 million events": self.repeated(5_000_000)}
        for direction in "live blocks", "segments":
            count = int(DIRECTIONS[direction][1] * self.options.scale)
            inputs[f"{count:,} {direction}"] = self.grown(direction, count)
        command: Command = ["node", Path(__file__).parent.parent / "web" / "bench.js"]
        for name, path in inputs.items():
            page = self.folder / f"{name}.html"
            subprocess.run([self.options.snapviz, path, "-q", "-o", page], check=True)
            command += [name, page]
        print(flush=True)
        subprocess.run(command, check=True)


def main() -> None:
    parts = ["headline", "plan", "peers", "growth", "browser"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snapviz", type=Path, default=Path("build/snapviz"))
    parser.add_argument("--against", type=Path, help="another build, such as the last release")
    parser.add_argument("--folder", type=Path, default=Path("build/bench"))
    parser.add_argument("--python", default=sys.executable, help="runs the peers; give it PyTorch")
    parser.add_argument("--deep", type=Path, help="a snapshot with C++ stacks to repeat")
    parser.add_argument("--short", type=Path, help="a snapshot with Python stacks to repeat")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's size")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for part in options.only or parts:
        getattr(Bench(options), part)()


if __name__ == "__main__":
    main()
