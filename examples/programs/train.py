"""An ordinary training loop. It holds on to the logits for longer than it needs them."""

import torch
import torch.nn.functional as F
from model import GPT, next_batch


def main() -> None:
    model = GPT(layers=6).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(5):
        inputs, targets = next_batch(size=8, length=1024)
        logits = model(inputs)
        loss = F.cross_entropy(logits.flatten(0, 1), targets.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}")


main()
