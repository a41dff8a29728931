"""An ordinary training script. Words on the command line turn on its variations.

At exit it writes PyTorch's own figures to truth-RANK.json.
"""

import atexit
import contextlib
import json
import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

figures = {}


def train(words, rank=0, steps=6):
    torch.cuda.set_device(rank)
    layers = [torch.nn.Linear(1024, 2048), torch.nn.GELU(), torch.nn.Linear(2048, 1024)]
    model = torch.nn.Sequential(*layers).cuda()
    if "fsdp" in words:
        from torch.distributed.fsdp import fully_shard
        from torch.testing._internal.distributed.fake_pg import FakeStore

        dist.init_process_group("fake", rank=0, world_size=4, store=FakeStore())
        fully_shard(model)
    optimizer = torch.optim.AdamW(model.parameters())
    if "accelerate" in words:
        from accelerate import Accelerator

        model, optimizer = Accelerator().prepare(model, optimizer)
    step = torch.compile(optimizer.step, backend="eager") if "compile" in words else optimizer.step
    batches = [torch.zeros(512 * (rank + 1), 1024)] * steps
    workers = 2 if "workers" in words else 0
    for number, batch in enumerate(torch.utils.data.DataLoader(batches, None, num_workers=workers)):
        optimizer.zero_grad()
        output = model(batch.cuda())
        if number == 3:
            misbehave(words, rank)
        output.sum().backward()
        step()
    figures["parameter"] = sum(each.nbytes for each in model.parameters())


def misbehave(words, rank):
    for _ in range(500 if "probe" in words else 0):
        with contextlib.suppress(torch.OutOfMemoryError):
            torch.empty(1 << 40, device="cuda")
    if "wait" in words or ("rank-1-dies" in words and rank == 0):
        write_truth(rank)
        time.sleep(600)
    while "rank-1-dies" in words and not os.path.exists("truth-0.json"):
        time.sleep(0.1)
    if "oom" in words or "rank-1-dies" in words:
        torch.empty(1 << 40, dtype=torch.uint8, device="cuda")


def write_truth(rank):
    figures["peak"] = torch.cuda.max_memory_allocated(rank)
    Path(f"truth-{rank}.json").write_text(json.dumps(figures))


def worker(rank, words):
    dist.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=2)
    train(words, rank)
    write_truth(rank)
    dist.destroy_process_group()


def test_training():
    train([])
    write_truth(0)


def main(words):
    if "spawn" in words or "fork" in words:
        torch.multiprocessing.start_processes(worker, (words,), nprocs=2, start_method=words[0])
        return
    rank = int(os.environ.get("LOCAL_RANK", 0))
    atexit.register(write_truth, rank)
    if "own" in words:
        torch.ones(1, device="cuda")
        torch.cuda.memory._record_memory_history(max_entries=50, stacks="python")
    train(words, rank)
    if "own" in words:
        torch.cuda.memory._dump_snapshot("own.pickle")
        torch.cuda.memory._record_memory_history(enabled=None)


if __name__ == "__main__":
    main(sys.argv[1:])
