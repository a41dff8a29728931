"""Prints what must be the same with and without the recorder: results, allocations and graphs."""

import copy
import gc
import logging
import pickle
import traceback

import torch
import torch._dynamo
from blocks import Block, Net, train

graphs = []


def backend(graph, _inputs):
    calls = [node.target for node in graph.graph.nodes if node.op == "call_function"]
    graphs.append([getattr(call, "__name__", "") for call in calls])
    return graph.forward


def show(name, model, device="cuda"):
    gc.collect()
    before = torch.cuda.memory_stats()
    torch.cuda.reset_peak_memory_stats()
    loss = train(model, device)
    after = torch.cuda.memory_stats()
    count = after["allocation.all.allocated"] - before["allocation.all.allocated"]
    rise = after["allocated_bytes.all.peak"] - before["allocated_bytes.all.current"]
    print(
        name, loss, count, rise, graphs, sum(torch._dynamo.utils.counters["graph_break"].values())
    )
    graphs.clear()
    torch._dynamo.reset()


def with_hook(model):
    model.blocks[1].register_forward_hook(lambda module, inputs, output: output * 2)
    return model


def by_block(model):
    for number, block in enumerate(model.blocks):
        model.blocks[number] = torch.compile(block, backend=backend)
    return model


logging.disable(logging.WARNING)
torch.cuda.init()
torch.manual_seed(0)
show("on the host, where kernels are real", Net(), "cpu")
for reentrant in (None, True, False):
    show(f"reentrant={reentrant}", Net(reentrant).cuda())

model = Net().cuda()
inputs = torch.ones(2, 256, device="cuda")
model(inputs)
show("copied", copy.deepcopy(model))
show("unpickled", pickle.loads(pickle.dumps(model)))
try:
    model(inputs[:, :3])
except RuntimeError as error:
    print([(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)])
print(torch.fx.symbolic_trace(Net()).code)
if hasattr(torch.jit, "trace"):
    print(len(list(torch.jit.trace(Block().cuda(), inputs, check_trace=False).graph.nodes())))

show("one graph", torch.compile(Net().cuda(), backend=backend, fullgraph=True))
show("with a hook", torch.compile(with_hook(Net().cuda()), backend=backend, fullgraph=True))
show("with breaks", torch.compile(Net(breaks=True).cuda(), backend=backend))
show("block by block", by_block(Net().cuda()))
show("checkpointed", torch.compile(Net(False).cuda(), backend=backend))
