"""Training that keeps each step's predictions on the GPU, for a metric at the end."""

import torch
import torch.nn.functional as F
from model import GPT, next_batch

predictions: list[torch.Tensor] = []


def track_outputs(logits: torch.Tensor) -> None:
    predictions.append(logits[:, -128:].detach().softmax(-1))


def main() -> None:
    model = GPT(layers=2).cuda()
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    for _ in range(12):
        inputs, targets = next_batch(size=4, length=512)
        logits = model(inputs)
        track_outputs(logits)
        F.cross_entropy(logits.flatten(0, 1), targets.flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()


main()
