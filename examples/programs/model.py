"""A small GPT, and random tokens to feed it."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

VOCABULARY = 32000
WIDTH = 1024
HEADS = 16


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.up = nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.down = nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def attend(self, x: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        return mixed.transpose(1, 2).flatten(2)

    def feed_forward(self, x: Tensor) -> Tensor:
        hidden = F.gelu(self.up(x))
        return self.down(hidden)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        return x + self.attend(normed) + self.feed_forward(normed)


class GPT(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(layers)))
        self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)

    def forward(self, tokens: Tensor) -> Tensor:
        hidden = self.blocks(self.embedding(tokens))
        return self.head(hidden)


def next_batch(size: int, length: int) -> tuple[Tensor, Tensor]:
    tokens = torch.randint(VOCABULARY, (size, length + 1), device="cuda")
    return tokens[:, :-1], tokens[:, 1:]
