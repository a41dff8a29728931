"""Training on sequences that grow longer, which dies on a 6 GiB device with memory to spare.

Each longer batch is too large for the holes that the last one left.
"""

import torch
import torch.nn.functional as F
from model import GPT, next_batch


def main() -> None:
    model = GPT(layers=4).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    for length in range(480, 961, 80):
        inputs, targets = next_batch(size=8, length=length)
        F.cross_entropy(model(inputs).flatten(0, 1), targets.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()


main()
