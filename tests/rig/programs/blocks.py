"""A model of three blocks. As a script, it trains one in the wrapping that its argument names."""

import sys

import torch
from torch import distributed, nn
from torch.utils.checkpoint import checkpoint


class Block(nn.Module):
    def __init__(self, breaks=False):
        super().__init__()
        self.up, self.down, self.breaks = nn.Linear(256, 1024), nn.Linear(1024, 256), breaks

    def forward(self, x):
        hidden = nn.functional.gelu(self.up(x))
        if self.breaks:
            torch._dynamo.graph_break()
            hidden = nn.ReLU()(hidden)
        return x + self.down(hidden)


class Net(nn.Module):
    def __init__(self, reentrant=None, breaks=False):
        super().__init__()
        self.first = nn.Linear(256, 256)
        self.blocks = nn.ModuleList(Block(breaks) for _ in range(3))
        self.reentrant = reentrant

    def forward(self, x):
        x = self.first(x)
        for block in self.blocks:
            if self.reentrant is None:
                x = block(x)
            else:
                x = checkpoint(block, x, use_reentrant=self.reentrant)
        return x


def train(model, device="cuda"):
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(3):
        loss = model(torch.ones(2048, 256, device=device)).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return loss.item()


def wrapped(kind):
    model = Net({"reentrant": True, "checkpoint": False}.get(kind)).cuda()
    if kind in ("ddp", "fsdp2"):
        from torch.testing._internal.distributed.fake_pg import FakeStore

        distributed.init_process_group("fake", rank=0, world_size=4, store=FakeStore())
    if kind == "ddp":
        from torch.distributed.algorithms.ddp_comm_hooks.debugging_hooks import noop_hook

        # The fake group's collectives give no results, so none is asked for.
        model = nn.parallel.DistributedDataParallel(model, [0], init_sync=False)
        model.register_comm_hook(None, noop_hook)
    if kind == "fsdp2":
        from torch.distributed.fsdp import fully_shard

        mesh = distributed.device_mesh.init_device_mesh("cuda", (4,))
        for module in (*model.blocks, model):
            fully_shard(module, mesh=mesh)
    return torch.compile(model, backend="aot_eager") if kind == "compile" else model


if __name__ == "__main__":
    train(wrapped(sys.argv[1]))
