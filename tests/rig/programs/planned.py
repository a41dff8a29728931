"""Programs that do not fit their device, with a switch for each change that a plan may name.

Usage: planned.py NAME [OPTION=VALUE]...
"""

import sys
import types

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

torch.backends.cudnn.enabled = False
DEFAULTS = dict(batch=1, accumulate=1, eval_batch=1, optimizer="", checkpoint=0, chunked_loss=0)
DEFAULTS |= dict(fused_optimizer=0, zero_grad_first=0, release_outputs=0, pure_bf16=0)
DEFAULTS |= dict(efficient_attention=0)
given = dict(word.split("=") for word in sys.argv[2:])
o = types.SimpleNamespace(**{k: type(v)(given.get(k, v)) for k, v in DEFAULTS.items()})
FLOAT = torch.bfloat16 if o.pure_bf16 else torch.float32


def through(blocks, x):
    for block in blocks:
        x = checkpoint(block, x, use_reentrant=False) if o.checkpoint else block(x)
    return x


def ids(*shape):
    return torch.ones(*shape, dtype=torch.long)


def token_loss(head, hidden, labels):
    def part(rows, targets):
        return F.cross_entropy(head(rows), targets)

    hidden, labels = hidden.flatten(0, 1), labels.flatten()
    if not o.chunked_loss:
        return part(hidden, labels)
    pairs = zip(hidden.chunk(8), labels.chunk(8), strict=True)
    return sum(checkpoint(part, *pair, use_reentrant=False) for pair in pairs)


def optimizer_for(model, kind=torch.optim.AdamW, **settings):
    weights = [each for each in model.parameters() if each.requires_grad]
    if o.optimizer == "sgd":
        return torch.optim.SGD(weights)
    if o.optimizer == "8bit":
        import bitsandbytes

        return bitsandbytes.optim.AdamW8bit(weights)
    return kind(weights, **settings, **({"fused": True} if o.fused_optimizer else {}))


def train(model, batch, loss_of=lambda output: output, mixed=False, late_zero=False, **optimizer):
    model.to("cuda", FLOAT)
    optimizer = optimizer_for(model, **optimizer)
    late_zero &= not o.zero_grad_first and o.accumulate == 1
    for _ in range(3):
        for _ in range(o.accumulate):
            with torch.autocast("cuda", torch.bfloat16, enabled=mixed and not o.pure_bf16):
                output = model(batch().cuda())
                loss = loss_of(output)
            if late_zero:
                optimizer.zero_grad()
            if o.release_outputs:
                del output
            loss.backward()
        optimizer.step()
        if not late_zero:
            optimizer.zero_grad()


def squared(output):
    return output.float().square().mean()


class Attention(nn.Module):
    def __init__(self, width, is_written_out):
        super().__init__()
        self.norm, self.qkv = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.out, self.is_written_out = nn.Linear(width, width), is_written_out

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(2, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        if self.is_written_out and not o.efficient_attention:
            mixed = (q @ k.mT / 8).softmax(-1) @ v
        else:
            mixed = F.scaled_dot_product_attention(q, k, v)
        return self.out(mixed.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    def __init__(self, width, is_written_out=False):
        super().__init__()
        self.attention = Attention(width, is_written_out)
        up, down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), up, nn.GELU(), down)

    def forward(self, x):
        x = x + self.attention(x)
        return x + self.mlp(x)


class Writer(nn.Module):
    def __init__(self, width, depth, is_written_out=False):
        super().__init__()
        self.embedding = nn.Embedding(50257, width)
        self.layers = nn.ModuleList(Layer(width, is_written_out) for _ in range(depth))
        self.head = nn.Linear(width, 50257, bias=False)

    def forward(self, tokens):
        return token_loss(self.head, through(self.layers, self.embedding(tokens)), tokens)


class Patches(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 768, 16, 16)
        self.layers = nn.ModuleList(Layer(768) for _ in range(12))
        self.head = nn.Linear(768, 1000)

    def forward(self, pictures):
        return self.head(through(self.layers, self.patches(pictures).flatten(2).mT).mean(1))


class Residual(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        self.first, self.norm = nn.Conv2d(before, after, 3, stride, 1), nn.GroupNorm(8, after)
        self.second = nn.Conv2d(after, after, 3, 1, 1)
        self.skip = nn.Conv2d(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x):
        return F.relu(self.second(F.relu(self.norm(self.first(x)))) + self.skip(x))


class Pyramid(nn.Module):
    def __init__(self):
        super().__init__()
        widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
        self.stem = nn.Conv2d(3, 64, 7, 2, 3)
        self.blocks = nn.ModuleList(map(Residual, widths, widths[1:]))
        self.head = nn.Linear(512, 100)

    def forward(self, pictures):
        return self.head(through(self.blocks, self.stem(pictures)).mean((2, 3)))


class Gated(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gate, self.up = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width)
        self.down = nn.Linear(2 * width, width)

    def forward(self, x):
        return x + self.down(F.silu(self.gate(x)) * self.up(x))


class Stack(nn.Module):
    def __init__(self, blocks):
        super().__init__()
        self.blocks = nn.ModuleList(blocks)

    def forward(self, x):
        return through(self.blocks, x)


def writer():
    train(Writer(768, 12), lambda: ids(o.batch, 1024), mixed=True, late_zero=True)


def long_writer():
    train(Writer(512, 8, is_written_out=True), lambda: ids(o.batch, 2048))


def patches():
    train(Patches(), lambda: torch.empty(o.batch, 3, 224, 224, dtype=FLOAT), squared, mixed=True)


def pyramid():
    settings = dict(kind=torch.optim.SGD, momentum=0.9, late_zero=True)
    train(Pyramid(), lambda: torch.empty(o.batch, 3, 224, 224, dtype=FLOAT), squared, **settings)


def table():
    model = Stack(Gated(2048) for _ in range(6))
    train(model, lambda: torch.empty(o.batch, 2048, dtype=FLOAT), squared, late_zero=True)


def top_layers():
    model = Stack(nn.TransformerEncoderLayer(512, 8, batch_first=True) for _ in range(16))
    model.blocks[:4].requires_grad_(False)
    train(model, lambda: torch.empty(o.batch, 512, 512, dtype=FLOAT), squared)


def under_trainer(model, row, **arguments):
    from transformers import Trainer, TrainingArguments

    def collate(rows):
        return {name: value.expand(len(rows), *value.shape).clone() for name, value in row.items()}

    optim = {"": "adamw_torch", "sgd": "sgd", "8bit": "adamw_bnb_8bit"}[o.optimizer]
    arguments = TrainingArguments(
        "out",
        max_steps=2,
        per_device_train_batch_size=o.batch,
        gradient_accumulation_steps=o.accumulate,
        per_device_eval_batch_size=o.eval_batch,
        gradient_checkpointing=bool(o.checkpoint),
        gradient_checkpointing_kwargs={"use_reentrant": False},
        optim="adamw_torch_fused" if o.fused_optimizer and not o.optimizer else optim,
        remove_unused_columns=False,
        save_strategy="no",
        report_to="none",
        **arguments,
    )
    data = dict(train_dataset=range(4096), eval_dataset=range(2 * o.eval_batch))
    Trainer(model.to(FLOAT), arguments, collate, **data).train()


def built(kind, **settings):
    from transformers.modeling_utils import no_init_weights

    with no_init_weights():
        model = kind(kind.config_class(**settings))
    model.tie_weights()
    return model


def bert():
    from transformers import BertForSequenceClassification

    row = {"input_ids": ids(512), "labels": ids(())}
    model = built(BertForSequenceClassification)
    under_trainer(model, row, bf16=not o.pure_bf16, eval_strategy="steps", eval_steps=2)


def gpt2():
    from transformers import GPT2LMHeadModel

    row = {"input_ids": ids(1024), "labels": ids(1024)}
    under_trainer(built(GPT2LMHeadModel), row, eval_strategy="steps", eval_steps=2)


def t5():
    from transformers import T5ForConditionalGeneration

    model = built(T5ForConditionalGeneration, decoder_start_token_id=0)
    under_trainer(model, {"input_ids": ids(512), "labels": ids(128)}, bf16=not o.pure_bf16)


def lightning():
    import lightning as L

    class Module(L.LightningModule):
        def __init__(self):
            super().__init__()
            self.writer = Writer(640, 10)

        def on_train_batch_start(self, batch, index):
            if o.zero_grad_first and o.accumulate == 1:
                self.zero_grad()

        def training_step(self, batch, index):
            return self.writer(batch)

        def validation_step(self, batch, index):
            self.log("loss", self.writer(batch))

        def configure_optimizers(self):
            return optimizer_for(self)

    def loader(batch, count):
        return torch.utils.data.DataLoader(ids(batch * count, 512), batch)

    trainer = L.Trainer(
        max_epochs=1,
        precision="bf16-true" if o.pure_bf16 else "bf16-mixed",
        accumulate_grad_batches=o.accumulate,
        logger=False,
        enable_checkpointing=False,
    )
    trainer.fit(Module(), loader(o.batch, 2 * o.accumulate), loader(o.eval_batch, 2))


globals()[sys.argv[1]]()
