"""Trains a small model for a few steps and records a memory snapshot, also if it runs out.

This script has not been run on a GPU. Without one it trains on the CPU and records nothing.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def memory_snapshot(path: str) -> Iterator[None]:
    """Enter this before building the model, so that its weights have stacks too."""
    if not torch.cuda.is_available():
        print("No GPU, so no snapshot is recorded.")
        yield
        return
    torch.cuda.memory._record_memory_history(max_entries=1_000_000)
    try:
        yield
    finally:
        # An OOM is an event in the trace, so a dump on the way out still shows that moment.
        torch.cuda.memory._dump_snapshot(path)
        torch.cuda.memory._record_memory_history(enabled=None)


def train(steps: int, batch: int, width: int) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layers = [torch.nn.Linear(width, width), torch.nn.GELU(), torch.nn.Linear(width, 10)]
    model = torch.nn.Sequential(*layers).to(device)
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(steps):
        inputs = torch.randn(batch, width, device=device)
        targets = torch.randint(10, (batch,), device=device)
        loss = torch.nn.functional.cross_entropy(model(inputs), targets)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snapshot", default="snapshot.pickle")
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--batch", type=int, default=1024, help="raise it to provoke an OOM")
    parser.add_argument("--width", type=int, default=2048)
    options = parser.parse_args()
    with memory_snapshot(options.snapshot):
        train(options.steps, options.batch, options.width)


if __name__ == "__main__":
    main()
