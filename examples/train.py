"""Trains a small model for a few steps. It knows nothing of snapviz:

    snapviz record -- python train.py

It has run on PyTorch's CUDA build over a stand-in driver, but not on a GPU.
"""

import argparse

import torch


def train(steps: int, batch: int, width: int) -> None:
    layers = [torch.nn.Linear(width, width), torch.nn.GELU(), torch.nn.Linear(width, 10)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(steps):
        inputs = torch.randn(batch, width, device="cuda")
        targets = torch.randint(10, (batch,), device="cuda")
        loss = torch.nn.functional.cross_entropy(model(inputs), targets)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--batch", type=int, default=1024, help="raise it to provoke an OOM")
    parser.add_argument("--width", type=int, default=2048)
    options = parser.parse_args()
    train(options.steps, options.batch, options.width)


if __name__ == "__main__":
    main()
