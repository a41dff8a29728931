"""Types the advice for plain PyTorch into small programs. Run it with the rig's Python.

The device shows that memory falls. Only the CPU has values, so it shows that gradients stay right.
"""

import importlib.util
import io
import unittest

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils.data import DataLoader
from typed import options, peak_of, run, value

WIDTH = 64


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x, scale=1.0):
        return x + scale * self.down(F.gelu(self.up(x)))


class Net(nn.Module):
    """Its embedding is frozen, so reentrant checkpointing would leave the blocks untrained."""

    def __init__(self, device, width=WIDTH, words=256):
        super().__init__()
        torch.manual_seed(0)
        self.embed = nn.Embedding(words, width).requires_grad_(False)
        self.blocks = nn.ModuleList(Block(width) for _ in range(4))
        self.head = nn.Linear(width, words)
        self.call = lambda block, x: block(x, scale=1.0)
        self.to(device)

    def body(self, ids):
        x = self.embed(ids)
        for block in self.blocks:
            x = self.call(block, x)
        return x

    def forward(self, ids):
        return self.head(self.body(ids))


def loss_fn(logits, targets):
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten())


def tokens(device, length=256):
    return torch.randint(256, (8, length), generator=torch.manual_seed(1)).to(device)


def whole_pass(model, x):
    loss_fn(model(x), x).backward()


class KeepsResults(unittest.TestCase):
    def check(self, advised_pass):
        gradients = []
        for one_pass in whole_pass, advised_pass:
            model = Net("cpu")
            one_pass(model, tokens("cpu", 16))
            gradients.append([p.grad for p in model.parameters() if p.requires_grad])
        torch.testing.assert_close(*gradients)
        whole_pass(Net("cuda"), tokens("cuda"))  # cuBLAS takes its workspaces
        self.assertLess(
            peak_of(lambda: advised_pass(Net("cuda"), tokens("cuda"))),
            peak_of(lambda: whole_pass(Net("cuda"), tokens("cuda"))),
        )

    def test_checkpointing_at_a_line(self):
        def advised(model, x):
            model.call = lambda block, x: run("plain checkpoint_line", block=block, x=x).pop("x")
            whole_pass(model, x)

        self.check(advised)

    def test_checkpointing_by_wrapping(self):
        for title in "plain checkpoint_blocks", "plain checkpoint_classes":

            def advised(model, x, title=title):
                names = list(model.state_dict())
                run(title, model=model, blocks=model.blocks)
                self.assertEqual(list(model.state_dict()), names)
                whole_pass(model, x)

            with self.subTest(title):
                self.check(advised)

    def test_micro_batches(self):
        for title in "plain micro_batches", "plain micro_batches_counted":
            with self.subTest(title):
                self.check(lambda model, x, t=title: run(t, model=model, x=x, y=x, loss_fn=loss_fn))

    def test_the_loss_in_chunks(self):
        def advised(model, x):
            done = run("plain chunked_loss", hidden=model.body(x), targets=x, head=model.head)
            done["loss"].backward()

        self.check(advised)

    def test_fused_attention(self):
        q, k, v = torch.randn(3, 2, 4, 16, 8)
        mask = torch.randn(16, 16)
        by_hand = (q @ k.mT / 8**0.5 + mask).softmax(-1) @ v
        torch.testing.assert_close(value("plain attention", q=q, k=k, v=v, mask=mask), by_hand)


def train(make=torch.optim.AdamW, before=None, after=None, prepare=None, length=8):
    model = Net("cuda", 256)
    if prepare:
        prepare(model)
    optimizer = make(model.parameters())
    for _ in range(2):
        if before:
            run(before, optimizer=optimizer)
        loss = loss_fn(model(tokens("cuda", length)), tokens("cuda", length))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        assert model.head.weight.grad is not None
        if after:
            run(after, optimizer=optimizer)


class SavesMemory(unittest.TestCase):
    def setUp(self):
        train()

    def assert_saves(self, advised, written=train):
        self.assertLess(peak_of(advised), peak_of(written))

    def test_zero_grad(self):
        for place in {"before": "plain zero_grad"}, {"after": "plain zero_grad_accumulating"}:
            self.assert_saves(lambda p=place: train(length=64, **p), lambda: train(length=64))

    def test_optimizer_options(self):
        for title in "plain fused", "plain no_foreach":
            more = options(title)
            self.assert_saves(lambda m=more: train(lambda weights: torch.optim.AdamW(weights, **m)))

    def assert_optimizer_saves(self, title):
        def make(weights):
            return value(title, model=nn.ParameterList(weights), lr=1e-3)

        self.assert_saves(lambda: train(make))

    def test_sgd(self):
        self.assert_optimizer_saves("plain sgd")

    @unittest.skipUnless(importlib.util.find_spec("bitsandbytes"), "needs bitsandbytes")
    def test_8bit(self):
        self.assert_optimizer_saves("plain 8bit")

    def test_bf16(self):
        self.assert_saves(lambda: train(prepare=lambda model: run("plain bf16", model=model)))

    def test_no_grad(self):
        model, x = Net("cuda"), tokens("cuda")
        self.assert_saves(
            lambda: run("plain no_grad", "    model(x)", model=model, x=x), lambda: model(x)
        )

    def test_freezing(self):
        model = Net("cuda").requires_grad_(True)
        run("plain freeze", model=model)
        whole_pass(model, tokens("cuda"))
        untrained = [name for name, p in model.named_parameters() if p.grad is None]
        self.assertEqual(untrained, ["embed.weight"])

    def test_loading(self):
        file = io.BytesIO()
        torch.save(Net("cuda").state_dict(), file)
        file.seek(0)
        self.assertEqual(peak_of(lambda: torch.load(file, **options("plain load"))), 0)

    def test_attention_without_weights(self):
        attention = nn.MultiheadAttention(WIDTH, 4, device="cuda")
        x = torch.zeros(512, 2, WIDTH, device="cuda")
        more = options("plain need_weights")
        self.assert_saves(lambda: attention(x, x, x, **more), lambda: attention(x, x, x))

    def test_batch_sizes(self):
        for place in "training", "evaluation":
            loader = DataLoader(range(24), **options("plain batch_counted", place))
            self.assertEqual(len(loader), 4)

    def test_emptying_the_cache(self):
        before = torch.cuda.memory_reserved()
        run("plain empty_cache")
        self.assertLess(torch.cuda.memory_reserved(), before)

    def test_sharding(self):
        dist.init_process_group("fake", rank=0, world_size=2, store=FakeStore())
        self.addCleanup(dist.destroy_process_group)
        self.assert_saves(
            lambda: train(
                prepare=lambda model: run("plain shard", model=model, blocks=model.blocks)
            )
        )


if __name__ == "__main__":
    unittest.main()
